#include "vnet/run/training.hpp"

#include <fmt/format.h>

#include "vnet/metrics/calibration.hpp"
#include "vnet/metrics/registry.hpp"
#include "vnet/predict/runner.hpp"
#include "vnet/run/across_ranks.hpp"
#include "vnet/run/final_scores.hpp"

namespace vnet {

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
                  .format = plan.format,
                  .provenance = plan.rows.provenance,
                  .stream_times = plan.stream_times,
                  .naive = plan.rows.naive};
  model.spec.data.train.reset();  // which may point at the caller's columns
  FinalScores final_scores = score_and_complete(model, plan, ensemble, device, notes);
  plan.threshold = model.threshold;

  std::vector<std::size_t> best_epochs;
  for (std::size_t i = 0; i < ensemble.size(); ++i) {
    if (const BestScore& stopping = ensemble.loop(i).state().stopping; stopping.best)
      best_epochs.push_back(stopping.epoch);
  }
  return Trained{.model = Model(std::move(model)),
                 .scores = std::move(final_scores.scores),
                 .estimates = std::move(final_scores.estimates),
                 .history = ensemble.history(),
                 .best_epochs = std::move(best_epochs),
                 .rows_per_second = ensemble.rows_per_second(),
                 .resumed_from_step = first_step,
                 .simd = ensemble.backend().simd(),
                 .threads = ensemble.threads()};
}

}  // namespace vnet
