#include "vnet/use/evaluate/drift.hpp"

#include <fmt/format.h>

#include "vnet/commands/result_json.hpp"
#include "vnet/commands/run.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/report/report.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet::commands {
namespace {

std::vector<Requirement> drift_gates(const DriftRequest& request) {
  std::vector<std::string> names;
  for (const auto& [name, value] : Drift().scores()) names.push_back(name);
  std::vector<Requirement> gates;
  for (const std::string& rule : request.require) {
    const std::string& metric = gates.emplace_back(Requirement::parse(rule)).metric;
    if (std::ranges::count(names, metric) == 0)
      throw Error(
          Failure::usage,
          fmt::format("the requirement {}: drift does not report {}", quote(rule), quote(metric)),
          suggest(metric, names));
  }
  return gates;
}

Json drifts_json(std::span<const ColumnDrift> columns) {
  Json list = Json::array();
  for (const ColumnDrift& column : columns)
    list.push_back({{"name", column.name},
                    {"psi", column.psi},
                    {"missing", column.found.gap_share()},
                    {"unseen", column.unseen},
                    {"gated", column.is_gated}});
  return list;
}

std::string drift_text(const Drift& drift) {
  constexpr std::size_t most_shown = 30;
  const std::size_t shown = std::min(drift.columns.size(), most_shown);
  const std::size_t others = drift.columns.size() - shown;
  return fmt::format(
      "Held {} against the training rows\n\n{}{}\n{}", counted(drift.rows, "row"),
      aligned(drift_grid(std::span(drift.columns).first(shown))),
      others > 0 ? fmt::format("  and {} that moved less\n", counted(others, "column")) : "",
      aligned(score_grid(drift.scores())));
}

}  // namespace

Result run_drift(const DriftRequest& request, Caller& caller) {
  ModelRun run("drift", request, caller);
  const Source source =
      run.source({Failure::usage, "there are no new rows to hold against the model",
                  "pass --data FILE, or --data - for standard input"});
  return run.perform([&]() -> Result {
    const std::vector<Requirement> gates = drift_gates(request);
    const Model model = run.load();
    const Drift drift = measure_drift(
        model.data(), {source, data_spec_for(model.data(), run.spec().data), request.ignore},
        caller.device, caller.notes);
    run.conclude(judge(gates, drift.scores()));
    if (request.report)
      write_file(*request.report, drift_report(drift, run.model_name(), source_name(source),
                                               run.verdicts(), caller.notes));
    if (caller.wants_text) return {.text = drift_text(drift)};
    return {.json = {{"rows", drift.rows},
                     {"metrics", scores_json(drift.scores())},
                     {"columns", drifts_json(drift.columns)}}};
  });
}

}  // namespace vnet::commands
