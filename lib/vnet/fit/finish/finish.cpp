#include "vnet/fit/finish/finish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vnet/core/scores.hpp"
#include "vnet/data/dataset/bottom_k_sketch.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/fit/finish/corrections.hpp"
#include "vnet/fit/finish/diagnosis.hpp"
#include "vnet/fit/finish/fit_intervals.hpp"
#include "vnet/fit/finish/fit_threshold.hpp"
#include "vnet/fit/finish/measure_health.hpp"
#include "vnet/fit/prepare/prepared_rows.hpp"
#include "vnet/model/metrics/calibration.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/model/metrics/ranking.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/spec/training_options.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {
namespace {

std::vector<Histogram> profile_predictions(const Evaluation& evaluation) {
  constexpr std::size_t most_outputs = 20;
  // A few categories give a few predictions, whose last digits differ from one back end to the
  // next.
  constexpr double slack = 1e-4;
  std::vector<Histogram> histograms;
  for (std::size_t i = 0; i < std::min(evaluation.targets().width(), most_outputs); ++i) {
    std::vector<double> values(evaluation.kept_rows());
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] = evaluation.predicted(row, i);
    // The quantiles of probabilities would tell 0.001 from 0.002, which decides nothing.
    Histogram& histogram =
        histograms.emplace_back(evaluation.totals().classes.empty()
                                    ? Histogram::for_numbers(values, slack)
                                    : Histogram::with_edges({0.02, 0.1, 0.3, 0.5, 0.7, 0.9}));
    for (const double value : values) histogram.add_number(value);
  }
  return histograms;
}

void note_duplicates_across_folds(const MemberRows& member, Notes& notes) {
  const auto fingerprints = [](const Rows& some) {
    const Chunk& sample = some->sample();
    std::vector<std::uint64_t> all;
    for (const std::uint32_t row : sample.rows) all.push_back(sample.data->facts[row].fingerprint);
    return all;
  };

  const BottomKSketch trained = BottomKSketch().with(fingerprints(member.train));
  double judged = 0;
  double duplicates = 0;
  for (const std::uint64_t fingerprint : fingerprints(member.validation)) {
    judged += trained.can_tell(fingerprint) ? 1 : 0;
    duplicates += trained.contains(fingerprint) ? 1 : 0;
  }
  if (!are_many_duplicates(duplicates, judged)) return;
  notes.caveat({Topic::duplicates},
               fmt::format("about {:.0f}% of each fold's rows have a duplicate in another "
                           "fold, so the fold scores say little about rows that are new",
                           100 * duplicates / judged));
}

// The recipes choose their own length, so this is for layers by hand.
void note_early_end(const Spec& spec, const LoopState& state, Notes& notes) {
  constexpr double fast_fall = 0.1;
  const std::vector<Epoch>& history = state.history;
  const std::size_t span = std::max<std::size_t>(history.size() / 5, 1);
  if (state.stopped_early || history.size() < 5) return;
  const auto loss_of = [](const Epoch& epoch) {
    return find_score(epoch.validation, "val_loss").value_or(epoch.loss);
  };
  const double fall = 1 - loss_of(history.back()) / loss_of(history[history.size() - 1 - span]);
  if (std::isnan(fall) || fall < fast_fall) return;
  notes.notice({Topic::settings},
               fmt::format("training ended while the loss was still falling, by {:.0f}% over the "
                           "last {}; try --epochs {}{}",
                           100 * fall, counted(span, "epoch"), 10 * history.size(),
                           spec.training.optimizer.type == OptimizerKind::sgd
                               ? " --set optimizer=AdamW --set optimizer.learning_rate=0.005 --set "
                                 "optimizer.schedule=cosine"
                               : ""));
}

// Makes the predicted means of the training rows add up to their targets.
void match_totals(ModelData& model, Members& networks, const Prepared& prepared, OutOfFold* folds,
                  const Device& device) {
  model.weights = weights_of(networks);
  const std::vector<double> shifts =
      fit_log_shifts(Runner(model, device).evaluate(prepared.rows.train, model.threshold));
  shift_logits(networks, model.spec.training.loss, shifts);
  if (folds != nullptr) folds->shift_outputs(shifts);
}

// Gives the networks the confidence that fits their held-out rows.
void calibrate(ModelData& model, Members& networks, const Prepared& prepared, OutOfFold* folds,
               const Device& device) {
  if (model.spec.training.loss.has_log_link())
    return match_totals(model, networks, prepared, folds, device);
  if (folds == nullptr) model.weights = weights_of(networks);
  const double factor =
      fit_logit_factor(folds != nullptr ? folds->evaluate(model.threshold)
                                        : Runner(model, device)
                                              .evaluate(prepared.rows.validation, model.threshold,
                                                        model.reference()));
  scale_logits(networks, model.spec.training.loss, factor);
  if (folds != nullptr) folds->scale_outputs(factor);
}

// A run's rows of one kind, and how to score them.
struct RowSet {
  const char* prefix;
  const char* name;
  std::function<Evaluation(const Thresholds&)> evaluate;
  /// Whether the model keeps their scores. `tune` scores no test rows and runs no backtests, and
  /// its config must still give the same bytes again.
  bool is_recorded = true;
};

// From the training rows to those that are furthest from them.
std::vector<RowSet> row_sets(const Prepared& prepared, const OutOfFold* folds, Runner& runner) {
  const PreparedRows& rows = prepared.rows;
  const ModelData& model = runner.model();
  const auto scoring = [&](const Rows& some, Reference reference) {
    return [&, reference](const Thresholds& thresholds) {
      return runner.evaluate(some, thresholds, reference);
    };
  };
  std::vector<RowSet> sets{
      {"train_", "training rows", scoring(rows.train, {.naive = &rows.naive})}};
  if (const RecordedRows& backtests = prepared.backtests.predicted; backtests.size() > 0) {
    sets.push_back({"fold_", "backtests",
                    [&](const Thresholds& thresholds) {
                      return backtests.evaluate(model.targets(), thresholds,
                                                {.naive = &rows.naive});
                    },
                    false});
  } else if (folds != nullptr) {
    sets.push_back({fold_prefix(model.spec), "out-of-fold rows",
                    std::bind_front(&OutOfFold::evaluate, folds)});
  }
  if (rows.validation)
    sets.push_back({"val_", "validation rows", scoring(rows.validation, model.reference())});
  if (rows.test)
    sets.push_back({"test_", "test rows", scoring(rows.test, model.reference()), false});
  return sets;
}

// The choice does not follow the config's `metrics`, which must not change a model's bytes.
void record_scores(ModelData& model, const RowSet& set, const Evaluation& evaluation) {
  for (const Metric metric : leading_metrics(model.targets()))
    model.metrics.emplace_back(set.prefix + metric_names(metric), score_of(evaluation, metric));
}

struct Scoring {
  Scores scores;
  Estimates estimates;
  std::optional<Verdict> unmet_goal;
  double training_skill;
  const RowSet* without_skill;  // The last set, if the model is no better than naive on it.
};

// Also gives the model what is fitted to its predictions: the threshold, and their profile.
Scoring score(ModelData& model, const Prepared& prepared, std::span<const RowSet> sets,
              Notes& notes) {
  const Spec& spec = model.spec;
  const RowSet& for_fitting = sets[sets.size() - (prepared.rows.test ? 2 : 1)];
  const ThresholdFit fit = spec.fits_threshold()
                               ? cross_fit_threshold(for_fitting.evaluate(model.threshold),
                                                     spec.threshold.value(), model.threshold, notes)
                               : ThresholdFit{model.threshold, model.threshold};
  model.threshold = fit.threshold;

  Scores scores;
  Estimates estimates;
  double training_skill = 0;
  const RowSet* without_skill = nullptr;
  for (const RowSet& set : sets) {
    const Evaluation evaluation =
        set.evaluate(&set == &for_fitting ? fit.for_scoring : fit.threshold);
    const bool is_training = &set == &sets.front();
    const bool is_last = &set == &sets.back();
    if (is_training && !std::isfinite(evaluation.totals().loss))
      throw divergence(spec.training.optimizer,
                       "at its end: the final weights give a loss that is not finite");
    if (is_training) training_skill = score_of(evaluation, Metric::skill);
    if (&set == &for_fitting) {
      model.prediction_profile = profile_predictions(evaluation);
    } else if (is_training) {
      model.training_prediction_profile = profile_predictions(evaluation);
    }
    note_duplicates(evaluation, set.name, notes);
    if (is_last && !is_training) estimates = estimate(evaluation, spec.metrics);
    std::ranges::move(prefixed(set.prefix, estimates.empty() ? scores_of(evaluation, spec.metrics)
                                                             : scores_in(estimates)),
                      std::back_inserter(scores));
    if (set.is_recorded && !prepared.is_too_small_to_score) record_scores(model, set, evaluation);
    if (is_last && spec.training.epochs > 0 && is_no_better_than_naive(evaluation))
      without_skill = &set;
  }
  for (Estimate& one : estimates) one.name.insert(0, sets.back().prefix);
  return {std::move(scores), std::move(estimates), fit.unmet_goal, training_skill, without_skill};
}

std::string likely_cause(const Prepared& prepared, bool has_learned,
                         const std::optional<std::string>& advice) {
  if (prepared.has_extreme_targets) return "the target's extreme values are the likely cause";
  if (prepared.has_naive_forecasts && !(advice && is_by_hand(prepared)))
    return "the series may hold no pattern beyond their last values and seasons, or too few cycles "
           "of one";
  return advice.value_or(has_learned ? "it has learned its training rows by heart, so the columns "
                                       "may say little about the target, or the rows be too few"
                                     : "it fits not even its training rows, so it needs more "
                                       "epochs, or the columns say nothing about the target");
}

// Says why the networks have learned little, if they have.
void advise(const Prepared& prepared, const Blend& blend, const Health& health,
            const Scoring& scoring, const Device& device, Notes& notes) {
  if (blend.spec.training.epochs == 0) return;
  const LoopState& state = blend.members.front()->state;
  const RowSet* const failed = scoring.without_skill;
  const bool has_learned = scoring.training_skill > 0.1;
  const bool by_hand = is_by_hand(prepared);
  std::optional<std::string> advice;
  if (by_hand || (failed != nullptr && !has_learned))
    advice = diagnose(
        prepared, blend.spec,
        {.health = health, .history = state.history, .training_skill = scoring.training_skill},
        device);
  if (advice && (failed == nullptr || prepared.has_extreme_targets))
    notes.notice({Topic::network}, *advice);
  if (failed != nullptr)
    notes.caveat(
        {Topic::no_skill},
        fmt::format("on the {} the model is no better than the naive prediction: {}; to "
                    "fail the run on this, pass --require '{}skill>0'",
                    failed->name, likely_cause(prepared, has_learned, advice), failed->prefix));
  // A classifier's training loss keeps falling long after its answers have stopped improving.
  const bool has_fitted = scoring.training_skill > 0.9 && !prepared.rows.validation &&
                          prepared.targets().task() == Task::classification;
  if (by_hand && !advice && !has_fitted) note_early_end(blend.spec, state, notes);
}

}  // namespace

Trained finish(const SharedPrepared& prepared, const Blend& blend, const Device& device,
               Notes& notes) {
  ModelData model = prepared->model_for(blend.spec);
  model.health = measure_health(*prepared, blend.spec, blend.members.front()->weights, device);
  OutOfFold out_of_fold(prepared, blend, device);
  OutOfFold* const folds = blend.members.size() > 1 ? &out_of_fold : nullptr;
  {
    Members networks = networks_of(blend, model.preprocessing);
    if (folds != nullptr) damp_departures(networks, *prepared, *folds);
    if (folds != nullptr && model.preprocessing.panel() == nullptr)
      restore_mean(networks, blend.spec, *folds);
    if (blend.spec.calibrate) calibrate(model, networks, *prepared, folds, device);
    model.weights = weights_of(networks);
  }
  Runner runner(model, device, notes.progress);
  const std::vector<RowSet> sets = row_sets(*prepared, folds, runner);
  Scoring scoring = score(model, *prepared, sets, notes);
  advise(*prepared, blend, model.health, scoring, device, notes);
  model.intervals = fit_intervals(*prepared, blend, folds, runner);
  if (folds != nullptr && prepared->backtests.predicted.size() == 0)
    note_duplicates_across_folds(prepared->rows.of_members(blend.spec).front(), notes);

  Trained trained{Model(model),
                  prepared,
                  blend.spec,
                  std::move(scoring.scores),
                  std::move(scoring.estimates),
                  std::move(scoring.unmet_goal)};
  if (folds != nullptr) trained.out_of_fold = std::make_shared<const OutOfFold>(out_of_fold);
  for (const SharedFitted& member : blend.members) {
    if (member->state.stopping.best) trained.best_epochs.push_back(member->state.stopping.epoch);
  }
  return trained;
}

}  // namespace vnet
