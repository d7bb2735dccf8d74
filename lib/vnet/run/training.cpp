#include "vnet/run/training.hpp"

#include <fmt/format.h>

#include "vnet/metrics/calibration.hpp"
#include "vnet/metrics/registry.hpp"
#include "vnet/predict/runner.hpp"
#include "vnet/run/across_ranks.hpp"

namespace vnet {
namespace {

void fit_threshold_if_asked(Plan& plan, const std::function<Evaluation()>& held_out, Notes& notes) {
  const auto& goal = plan.spec.threshold;
  if (!goal || goal->goal == ThresholdSpec::Goal::fixed) return;
  const FittedThreshold fitted =
      fit_threshold(held_out().ranking(plan.preprocessing.targets().positive), *goal);
  plan.threshold = fitted.value;
  if (!fitted.reached) {
    notes.warn(fmt::format(
        "no threshold reaches a precision of {} on the validation rows; {:.4g} comes nearest",
        goal->value, fitted.value));
  }
}

// Fits the threshold too, which the scores depend on.
Scores score_model(Plan& plan, const ModelData& model, Ensemble& ensemble, const Device& device,
                   Notes& notes) {
  Runner runner(model, device);
  fit_threshold_if_asked(
      plan,
      [&] {
        return plan.rows.validation ? runner.evaluate(plan.rows.validation, plan.threshold)
                                    : ensemble.evaluate_out_of_fold(plan.threshold);
      },
      notes);

  Scores scores;
  const auto add = [&](const std::string& prefix, const Evaluation& evaluation) {
    std::ranges::move(prefixed(prefix, scores_of(evaluation, plan.spec.metrics)),
                      std::back_inserter(scores));
  };
  add("train_", runner.evaluate(plan.rows.train, plan.threshold));
  if (!std::isfinite(scores.front().second))
    ensemble.loop(0).diverge_at_end("the final weights give a loss that is not finite");
  if (ensemble.size() > 1) add("fold_", ensemble.evaluate_out_of_fold(plan.threshold));
  if (plan.rows.validation) add("val_", runner.evaluate(plan.rows.validation, plan.threshold));
  if (plan.rows.test) add("test_", runner.evaluate(plan.rows.test, plan.threshold));
  return scores;
}

}  // namespace

std::optional<Trained> train(Plan& plan, const Device& device, Checkpoints& checkpoints,
                             const Callbacks& callbacks, Notes& notes, Ranks& ranks) {
  require_same_plans(plan, ranks);
  keep_own_share(plan, ranks);
  const Spec& spec = plan.spec;
  Ensemble ensemble(plan.members, plan.rows.members, spec.training,
                    {&plan.objective(), spec.metrics, plan.threshold}, device, ranks.share());
  if (const Precision dtype = spec.training.dtype; !ensemble.backend().multiplies_in(dtype)) {
    notes.notice(fmt::format(
        "train.dtype {} is for --backend cuda{}, so this run uses float32", precision_names(dtype),
        dtype == Precision::bfloat16 ? ", or --backend cpu with avx512_bf16" : ""));
  }
  checkpoints.start(plan, ensemble, notes);
  const std::uint64_t first_step = ensemble.progress().steps;
  if (callbacks.started) callbacks.started(ensemble);

  const auto tick = [&] {
    checkpoints.save_if_due(ensemble);
    return !ranks.any(callbacks.tick && !callbacks.tick(ensemble));
  };
  if (!ensemble.run({tick, callbacks.epoch_done,
                     [&] { exchange_members(ensemble, ranks, Ensemble::Parts::state); }})) {
    checkpoints.save(ensemble);
    return std::nullopt;
  }
  checkpoints.save_final(ensemble);
  exchange_members(ensemble, ranks, Ensemble::Parts::state_and_tensors);
  ensemble.finish();
  if (spec.calibrate) {
    scale_logits(plan.members, spec.training.loss,
                 fit_logit_factor(ensemble.evaluate_out_of_fold(plan.threshold)));
  }

  ModelData model{.spec = spec,
                  .preprocessing = plan.preprocessing,
                  .threshold = plan.threshold,
                  .weights = weights_of(plan.members),
                  .stream_times = plan.stream_times};
  model.spec.data.train.reset();  // which may point at the caller's columns
  Scores scores = score_model(plan, model, ensemble, device, notes);
  model.threshold = plan.threshold;

  std::vector<std::size_t> best_epochs;
  for (std::size_t i = 0; i < ensemble.size(); ++i) {
    if (const BestScore& stopping = ensemble.loop(i).state().stopping; stopping.best)
      best_epochs.push_back(stopping.epoch);
  }
  return Trained{.model = Model(std::move(model)),
                 .scores = std::move(scores),
                 .history = ensemble.history(),
                 .best_epochs = std::move(best_epochs),
                 .rows_per_second = ensemble.rows_per_second(),
                 .resumed_from_step = first_step,
                 .simd = ensemble.backend().simd(),
                 .threads = ensemble.threads()};
}

}  // namespace vnet
