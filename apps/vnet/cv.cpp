#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/cross_validation.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/spec/read_spec.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

Json folds_json(const CrossValidation& result) {
  Json folds = Json::array();
  for (const FoldResult& fold : result.folds) {
    folds.push_back({{"training_rows", fold.training_rows},
                     {"rows", fold.rows},
                     {"metrics", scores_json(fold.scores)}});
  }
  return folds;
}

std::string means_text(const CrossValidation& result) {
  Grid rows{{"metric", "mean", "std"}};
  for (std::size_t i = 0; i < result.means.size(); ++i) {
    const auto& [name, mean] = result.means[i];
    if (!ScoreName(name).is_weighted())
      rows.push_back({name, figure(mean), figure(result.deviations[i].second)});
  }
  return aligned(rows);
}

int cross_validate_config(const Arguments& arguments, const Config& config, const Spec& spec,
                          Console& console) {
  arguments.device.check();
  std::vector<Requirement> gates = held_out_gates(arguments, spec.require, "val_", "cv");
  for (Requirement& gate : gates) gate.metric = ScoreName(gate.metric).base;
  const std::uint64_t seed = agreed_seed(*arguments.ranks, spec.seed);
  const auto describe = [&](const Prepared& prepared) {
    console.status(describe_columns(prepared) + describe_training(prepared));
  };
  const auto show = [&](std::size_t index, const FoldResult& fold) {
    console.status(fmt::format("fold {}/{}  {}{}\n", index + 1, arguments.folds,
                               counted(fold.rows, "row"), first_scores(fold.scores)));
  };
  const CrossValidation result =
      cross_validate(config, {arguments.folds, seed, gates, describe, show}, arguments.device,
                     console.notes(), *arguments.ranks);
  if (!arguments.ranks->leads()) return 0;

  std::vector<Verdict> verdicts = judge(gates, result.means);
  judge_warnings(arguments, console.notes(), verdicts);
  if (arguments.junit) write_file(*arguments.junit, junit_xml("cv", verdicts));
  if (arguments.json) {
    console.result_json({{"seed", seed},
                         {"metrics", scores_json(result.means)},
                         {"std", scores_json(result.deviations)},
                         {"folds", folds_json(result)},
                         {"requirements", verdicts_json(verdicts)}});
  } else {
    console.result('\n' + means_text(result) + caveats_text(console) +
                   verdicts_text(verdicts, console));
  }
  return conclude(verdicts, console);
}

}  // namespace

int run_cv(const Arguments& arguments, Console& console) {
  Arguments ungated = arguments;
  ungated.require.clear();
  const Config config = training_config(ungated);
  const Spec spec = read_spec(config, layer_types());
  FileUses files;
  files.reads(arguments.config);
  files.reads_data_of(spec);
  files.writes_results(arguments);
  if (arguments.ranks->leads()) files.check();
  return with_junit_errors(arguments, "cv",
                           [&] { return cross_validate_config(arguments, config, spec, console); });
}

}  // namespace vnet::app
