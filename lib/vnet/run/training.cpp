#include "vnet/run/training.hpp"

#include <fmt/core.h>

#include <cmath>

#include "vnet/model/model_data.hpp"
#include "vnet/train/metrics.hpp"

namespace vnet {
namespace {

// Scores the parameters as they stand in the loop.
class Judge {
 public:
  Judge(Plan& plan, Loop& loop)
      : plan_(plan),
        scorer_(plan.network, loop.parameters(), plan.spec.training.loss,
                plan.preprocessing.targets) {}

  Evaluation evaluate(const Samples& samples) {
    return {plan_.preprocessing.targets, scorer_.score(*samples.data, samples.rows), samples,
            plan_.threshold};
  }

  void add_scores(const std::string& prefix, const Samples& samples, Scores& scores) {
    if (!samples) return;
    for (const auto& [name, value] : evaluate(samples).scores(plan_.spec.metrics))
      scores.emplace_back(prefix + name, value);
  }

 private:
  const Plan& plan_;
  Scorer scorer_;
};

void fit_threshold_if_asked(Plan& plan, Judge& judge, Notes& notes) {
  const auto& goal = plan.spec.threshold;
  if (!goal || goal->goal == ThresholdSpec::Goal::fixed) return;
  const FittedThreshold fitted = fit_threshold(
      judge.evaluate(plan.validation).ranking(plan.preprocessing.targets.positive), *goal);
  plan.threshold = fitted.value;
  if (!fitted.reached) {
    notes.warn(fmt::format(
        "no threshold reaches a precision of {} on the validation rows; {:.4g} comes nearest",
        goal->value, fitted.value));
  }
}

}  // namespace

std::optional<Trained> train(Plan& plan, const Device& device, Checkpoints& checkpoints,
                             const Watcher& watcher, Notes& notes) {
  const auto backend = make_backend(device);
  Loop loop(plan.network, *backend, plan.spec.training, plan.train);
  Judge judge(plan, loop);
  checkpoints.start(plan, loop, notes);
  const std::uint64_t first_step = loop.state().step;
  if (watcher.started) watcher.started(loop);

  const auto validate = [&] {
    Scores scores;
    judge.add_scores("val_", plan.validation, scores);
    return scores;
  };
  const auto tick = [&] {
    checkpoints.save_if_due(loop);
    return !watcher.tick || watcher.tick(loop);
  };
  if (!loop.run({validate, tick, watcher.epoch_done})) {
    checkpoints.save(loop);
    return std::nullopt;
  }
  checkpoints.save_final(loop);
  loop.finish();
  fit_threshold_if_asked(plan, judge, notes);

  Scores scores;
  judge.add_scores("train_", plan.train, scores);
  if (!std::isfinite(scores.front().second))
    loop.diverge_at_end("the final weights give a loss that is not finite");
  judge.add_scores("val_", plan.validation, scores);
  judge.add_scores("test_", plan.test, scores);

  const Record& stopping = loop.state().stopping;
  return Trained{
      .model = Model({plan.spec, plan.preprocessing, plan.threshold, plan.network.state_dict()}),
      .scores = std::move(scores),
      .history = loop.state().history,
      .best_epoch = stopping.best ? std::optional(stopping.epoch) : std::nullopt,
      .resumed_from_step = first_step,
      .simd = backend->simd(),
      .threads = backend->threads()};
}

}  // namespace vnet
