#include "vnet/run/cross_validation.hpp"

#include "vnet/metrics/registry.hpp"
#include "vnet/run/across_ranks.hpp"
#include "vnet/run/training.hpp"
#include "vnet/table/statistics.hpp"

namespace vnet {
namespace {

// As plain numbers, for other ranks: the rows trained on, the rows scored, and the scores.
std::vector<double> train_fold(Plan& plan, const Device& device, Notes& notes) {
  Checkpoints none({});
  std::vector result{static_cast<double>(plan.rows.train.size()),
                     static_cast<double>(plan.rows.test.size())};
  const Trained trained = train(plan, device, none, {}, notes).value();  // nothing interrupts it
  for (const auto& [name, value] : trained.scores) {
    if (ScoreName(name).prefix == "test_") result.push_back(value);
  }
  return result;
}

}  // namespace

CrossValidation cross_validate(const Config& config, const CrossValidationJob& job,
                               const Device& device, Notes& notes, Ranks& ranks) {
  const Config ungated = config.with_assignment("require=null");
  Notes once = notes.without_repeats();
  SharedTable table;
  CrossValidation result;
  const auto plan_fold = [&](std::size_t index) {
    Plan plan = make_plan(ungated, job.seed, device.usable_threads(), once,
                          {.shared = &table, .fold = Fold{index, job.folds}});
    for (const Requirement& gate : job.gates) {
      demand_score(gate.metric, plan.objective(), "the requirement " + quote(gate.rule),
                   plan.spec.metrics);
    }
    return plan;
  };
  std::optional<Plan> plan = plan_fold(0);
  require_same_plans(*plan, ranks);
  job.first_planned(*plan);
  const std::vector<std::string> names = score_names(plan->objective(), plan->spec.metrics);

  for (std::size_t first = 0; first < job.folds; first += ranks.size()) {
    std::vector<double> own;
    if (const std::size_t index = first + ranks.rank(); index < job.folds) {
      if (index > 0) plan.reset();  // so that two are never in memory
      own = train_fold(plan ? *plan : plan.emplace(plan_fold(index)), device, once);
    }
    const std::vector<double> all = ranks.concatenate<double>(own);
    for (auto value = all.begin(); value != all.end();) {
      FoldResult fold{static_cast<std::size_t>(*value++), static_cast<std::size_t>(*value++), {}};
      for (const std::string& name : names) fold.scores.emplace_back(name, *value++);
      job.fold_done(result.folds.size(), fold);
      result.folds.push_back(std::move(fold));
    }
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
