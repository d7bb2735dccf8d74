#include "vnet/run/cross_validation.hpp"

#include <cmath>

#include "vnet/data/statistics.hpp"
#include "vnet/run/training.hpp"

namespace vnet {
namespace {

FoldResult train_fold(Plan& plan, const Device& device, Notes& notes) {
  Checkpoints none({});
  FoldResult result{plan.train.rows.size(), plan.test.rows.size(), {}};
  const Trained trained = train(plan, device, none, {}, notes).value();  // nothing interrupts it
  for (const auto& [name, value] : trained.scores) {
    if (const ScoreName score(name); score.prefix == "test_")
      result.scores.emplace_back(score.base, value);
  }
  return result;
}

}  // namespace

CrossValidation cross_validate(const Config& config, const CrossValidationJob& job,
                               const Device& device, Notes& notes) {
  const Config ungated = config.with_assignment("require=null");
  Notes once = notes.without_repeats();
  SharedTable table;
  CrossValidation result;
  for (std::size_t index = 0; index < job.folds; ++index) {
    Plan plan = make_plan(ungated, job.seed, device.usable_threads(), once,
                          {.shared = &table, .fold = Fold{index, job.folds}});
    for (const Requirement& gate : job.gates) {
      demand_score(gate.metric, plan.preprocessing.targets, "the requirement " + quote(gate.rule),
                   plan.spec.metrics);
    }
    if (index == 0) job.first_planned(plan);
    job.fold_done(index, result.folds.emplace_back(train_fold(plan, device, once)));
  }

  const auto count = static_cast<double>(job.folds);
  for (const auto& [name, first_value] : result.folds.front().scores) {
    std::vector<double> values;
    values.reserve(job.folds);
    for (const FoldResult& fold : result.folds)
      values.push_back(find_score(fold.scores, name).value_or(std::nan("")));
    const auto [mean, deviation] = standard_scaling(values);
    result.means.emplace_back(name, mean);
    result.spreads.emplace_back(name, deviation * std::sqrt(count / (count - 1)));
  }
  return result;
}

}  // namespace vnet
