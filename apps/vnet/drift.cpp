#include "vnet/use/evaluate/drift.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/files.hpp"
#include "vnet/core/text.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/model.hpp"
#include "vnet/report/drift_report.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/requirement.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/use/evaluate/held_out.hpp"

#include "arguments.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "file_uses.hpp"
#include "outcome.hpp"
#include "settings.hpp"

namespace vnet::app {
namespace {

std::vector<Requirement> drift_gates(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const auto& [name, value] : Drift().scores()) names.push_back(name);
  std::vector<Requirement> gates;
  for (const std::string& rule : arguments.require) {
    const std::string& metric = gates.emplace_back(Requirement::parse(rule)).metric;
    if (std::ranges::count(names, metric) == 0)
      throw Error(
          Failure::usage,
          fmt::format("the requirement {}: drift does not report {}", quote(rule), quote(metric)),
          suggest(metric, names));
  }
  return gates;
}

Json columns_json(std::span<const ColumnDrift> columns) {
  Json list = Json::array();
  for (const ColumnDrift& column : columns)
    list.push_back({{"name", column.name},
                    {"psi", column.psi},
                    {"missing", column.found.gap_share()},
                    {"unseen", column.unseen},
                    {"gated", column.is_gated}});
  return list;
}

int judge_drift(const Arguments& arguments, const Spec& spec, const Path& weights,
                const Source& source, Console& console) {
  arguments.device.check();
  const std::vector<Requirement> gates = drift_gates(arguments);
  const Model model = Model::load(weights);
  check_assignments(arguments, model.data().spec);
  const Drift drift = measure_drift(
      model.data(), {source, data_spec_for(model.data(), spec.data), arguments.ignore},
      arguments.device, console.notes());
  std::vector<Verdict> verdicts = judge(gates, drift.scores());
  judge_warnings(arguments, console.notes(), verdicts);

  if (arguments.junit) write_file(*arguments.junit, junit_xml("drift", verdicts));
  if (arguments.report)
    write_file(*arguments.report, drift_report(drift, weights.filename().string(),
                                               source_name(source), verdicts, console.notes()));
  if (arguments.json) {
    console.result_json({{"rows", drift.rows},
                         {"metrics", scores_json(drift.scores())},
                         {"columns", columns_json(drift.columns)},
                         {"requirements", verdicts_json(verdicts)}});
  } else {
    constexpr std::size_t most_shown = 30;
    const std::size_t shown = std::min(drift.columns.size(), most_shown);
    console.result(fmt::format(
        "Held {} against the training rows\n\n{}{}\n{}{}", counted(drift.rows, "row"),
        aligned(drift_grid(std::span(drift.columns).first(shown))),
        shown < drift.columns.size() ? fmt::format("  and {} that moved less\n",
                                                   counted(drift.columns.size() - shown, "column"))
                                     : "",
        aligned(score_grid(drift.scores())), verdicts_text(verdicts, console)));
  }
  return conclude(verdicts, console);
}

}  // namespace

int run_drift(const Arguments& arguments, Console& console) {
  const Spec spec = scoring_spec(arguments);
  const Path weights = weights_path(arguments, spec);
  const std::optional<Source> source = given_source(arguments);
  if (!source)
    throw Error(Failure::usage, "there are no new rows to hold against the model",
                "pass --data FILE, or --data - for standard input");
  FileUses files;
  files.reads_for_scoring(arguments, spec, weights, *source);
  files.writes_results(arguments);
  files.check();
  return with_junit_errors(arguments, "drift",
                           [&] { return judge_drift(arguments, spec, weights, *source, console); });
}

}  // namespace vnet::app
