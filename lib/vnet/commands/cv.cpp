#include <fmt/format.h>

#include "vnet/commands/result_json.hpp"
#include "vnet/commands/run.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/cross_validation.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/report/summary.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet::commands {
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

}  // namespace

Result run_cv(const CvRequest& request, Caller& caller) {
  const Config config = training_config(request, {});
  const Spec spec = read_spec(config, layer_types());
  Run run("cv", request, caller);
  run.require_within("--folds", request.folds, 2, 1e9, "a count of at least 2");
  run.files().reads_data_of(spec);
  return run.perform([&]() -> Result {
    std::vector<Requirement> gates = run.held_out_gates(spec.require, "val_");
    for (Requirement& gate : gates) gate.metric = ScoreName(gate.metric).base;
    const std::uint64_t seed = agreed_seed(*caller.ranks, spec.seed);
    const auto describe = [&](const Prepared& prepared) {
      caller.status(describe_columns(prepared) + describe_training(prepared));
    };
    const auto show = [&](std::size_t index, const FoldResult& fold) {
      caller.status(fmt::format("fold {}/{}  {}{}\n", index + 1, request.folds,
                                counted(fold.rows, "row"), first_scores(fold.scores)));
    };
    const CrossValidation result =
        cross_validate(config, {request.folds, seed, gates, describe, show, request.columns},
                       caller.device, caller.notes, *caller.ranks);
    run.conclude(judge(gates, result.means));
    if (caller.wants_text) return {.text = '\n' + means_text(result)};
    return {.json = {{"seed", seed},
                     {"metrics", scores_json(result.means)},
                     {"std", scores_json(result.deviations)},
                     {"folds", folds_json(result)}}};
  });
}

}  // namespace vnet::commands
