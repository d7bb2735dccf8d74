#include "vnet/fit/finish/final_scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vnet/core/format.hpp"
#include "vnet/data/dataset/row_sketch.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/model/metrics/ranking.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/core/scores.hpp"
#include "vnet/fit/prepare/plan_rows.hpp"
#include "vnet/use/runner.hpp"
#include "vnet/fit/finish/fit_intervals.hpp"
#include "vnet/fit/finish/out_of_fold.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {
namespace {

double fitted_threshold(const Evaluation& held_out, const ThresholdSpec& goal, Notes& notes) {
  const FittedThreshold fitted = fit_threshold(
      rank(held_out.ranked_rows(held_out.targets().positive, held_out.weighing())), goal);
  if (!fitted.reached) {
    notes.warn(fmt::format(
        "no threshold reaches a precision of {} on the validation rows; {:.4g} comes nearest",
        goal.value, fitted.value));
  }
  return fitted.value;
}

std::vector<Histogram> profile_predictions(const Evaluation& evaluation) {
  constexpr std::size_t most_outputs = 20;
  std::vector<Histogram> histograms;
  for (std::size_t i = 0; i < std::min(evaluation.objective().width(), most_outputs); ++i) {
    std::vector<double> values(evaluation.kept_rows());
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] = evaluation.predicted(row, i);
    // The quantiles of probabilities would tell 0.001 from 0.002, which decides nothing.
    Histogram& histogram =
        histograms.emplace_back(evaluation.totals().classes.empty()
                                    ? Histogram::for_numbers(values)
                                    : Histogram::with_edges({0.02, 0.1, 0.3, 0.5, 0.7, 0.9}));
    for (const double value : values) histogram.add_number(value);
  }
  return histograms;
}

std::string likely_cause(const Plan& plan, double training_skill, const Notes& notes) {
  const OptimizerOptions& optimizer = plan.spec.training.optimizer;
  if (std::ranges::any_of(notes.findings(),
                          [](const std::string& text) { return text.starts_with("the target "); }))
    return "the target's extreme values are the likely cause";
  if (training_skill > 0.1)
    return "it has learned its training rows by heart, so the columns may say little about the "
           "target, or the rows be too few";
  if (optimizer.base_rate() > (optimizer.type == OptimizerKind::sgd ? 0.9 : 0.04) ||
      training_skill < -1)
    return fmt::format(
        "the learning rate of {:g} is probably too high; try --set optimizer.learning_rate={:g}",
        optimizer.base_rate(),
        std::min(optimizer.base_rate() / 10, optimizer.type == OptimizerKind::sgd ? 0.05 : 0.003));
  return "it fits not even its training rows, so it needs more epochs or a higher learning rate, "
         "or the columns say nothing about the target";
}

void note_duplicates_across_folds(const PlanRows& rows, Notes& notes) {
  const auto fingerprints = [](const Rows& some) {
    const Chunk& sample = some->sample();
    std::vector<std::uint64_t> all;
    for (const std::uint32_t row : sample.rows) all.push_back(sample.data->facts[row].fingerprint);
    return all;
  };
  if (rows.train->sample().data->facts.empty()) return;
  const RowSketch trained = RowSketch().with(fingerprints(rows.members.front().train));
  double judged = 0;
  double duplicates = 0;
  for (const std::uint64_t fingerprint : fingerprints(rows.members.front().validation)) {
    judged += trained.judges(fingerprint) ? 1 : 0;
    duplicates += trained.contains(fingerprint) ? 1 : 0;
  }
  if (!are_many_duplicates(duplicates, judged)) return;
  notes.finding(
      fmt::format("about {:.0f}% of each fold's rows have a twin with the same features in another "
                  "fold, so the fold scores say little about rows that are new",
                  100 * duplicates / judged));
}

// A plan's rows of one kind, and how to score them.
struct RowSet {
  const char* prefix;
  const char* name;
  std::function<Evaluation()> evaluate;
};

}  // namespace

FinalScores score_and_complete(ModelData& model, Plan& plan, const Ensemble& ensemble,
                               const Device& device, Notes& notes) {
  const PlanRows& rows = plan.rows;
  const Naive* const naive = model.reference().naive;
  Runner runner(model, device);
  std::vector<RowSet> sets{{"train_", "training rows", [&] {
                              return runner.evaluate(rows.train, model.threshold, {.naive = naive});
                            }}};
  if (ensemble.size() > 1)
    sets.push_back({"fold_", "out-of-fold rows",
                    [&] { return OutOfFold(plan, device).evaluate(model.threshold, naive); }});
  if (rows.validation)
    sets.push_back({"val_", "validation rows", [&] {
                      return runner.evaluate(rows.validation, model.threshold, model.reference());
                    }});
  const std::size_t for_fitting = sets.size() - 1;
  if (rows.test)
    sets.push_back({"test_", "test rows", [&] {
                      return runner.evaluate(rows.test, model.threshold, model.reference());
                    }});

  if (const auto& goal = plan.spec.threshold; goal && goal->goal != ThresholdSpec::Goal::fixed)
    model.threshold = fitted_threshold(sets[for_fitting].evaluate(), *goal, notes);

  FinalScores result;
  double training_skill = 0;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const Evaluation evaluation = sets[i].evaluate();
    if (i == 0 && !std::isfinite(evaluation.totals().loss))
      ensemble.loop(0).diverge_at_end("the final weights give a loss that is not finite");
    if (i == 0) training_skill = score_of(evaluation, Metric::skill);
    if (i == for_fitting && model.format != FileFormat::first)
      model.prediction_profile = profile_predictions(evaluation);
    note_duplicates(evaluation, sets[i].name, notes);

    const bool is_last = i + 1 == sets.size();
    if (is_last && i > 0) result.estimates = estimate(evaluation, plan.spec.metrics);
    std::ranges::move(
        prefixed(sets[i].prefix, result.estimates.empty() ? scores_of(evaluation, plan.spec.metrics)
                                                          : scores_in(result.estimates)),
        std::back_inserter(result.scores));
    if (is_last && plan.spec.training.epochs > 0 && is_no_better_than_naive(evaluation)) {
      notes.finding(fmt::format(
          "on the {} the model is no better than the naive prediction: {}; skill gates on this",
          sets[i].name, likely_cause(plan, training_skill, notes)));
    }
  }
  model.intervals = fit_intervals(plan, runner, device);
  for (Estimate& one : result.estimates) one.name.insert(0, sets.back().prefix);
  if (ensemble.size() > 1) note_duplicates_across_folds(rows, notes);
  return result;
}

}  // namespace vnet
