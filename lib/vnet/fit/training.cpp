#include "vnet/fit/training.hpp"

#include <fmt/format.h>

#include "vnet/model/metrics/calibration.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/use/runner.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/search/candidates.hpp"
#include "vnet/fit/finish/final_scores.hpp"
#include "vnet/fit/finish/out_of_fold.hpp"

namespace vnet {

namespace {

// Returns false if it was interrupted.
bool run_to_the_end(Ensemble& ensemble, Checkpoints& checkpoints, const Callbacks& callbacks,
                    Ranks& ranks) {
  const auto tick = [&] {
    checkpoints.save_if_due(ensemble);
    return !ranks.any(callbacks.tick && !callbacks.tick(ensemble));
  };
  if (!ensemble.run({tick, callbacks.epoch_done,
                     [&] { exchange_members(ensemble, ranks, Ensemble::Parts::state); }})) {
    checkpoints.save(ensemble);
    return false;
  }
  checkpoints.save_final(ensemble);
  exchange_members(ensemble, ranks, Ensemble::Parts::state_and_tensors);
  ensemble.finish();
  return true;
}

// Returns from which step it resumed, or nothing if it was interrupted.
std::optional<std::uint64_t> choose_members(Plan& plan, const Device& device,
                                            Checkpoints& checkpoints, const Callbacks& callbacks,
                                            Notes& notes, Ranks& ranks) {
  constexpr std::size_t picks = 3;
  Candidates candidates;
  std::uint64_t first_step = 0;
  {
    Ensemble trials = ensemble_for(plan, device, ranks.share());
    if (checkpoints.start(plan, trials, notes)) first_step = trials.progress().steps;
    if (!run_to_the_end(trials, checkpoints, {.tick = callbacks.trial_tick}, ranks))
      return std::nullopt;
    candidates.add(plan, trials, device);
  }
  candidates.choose(plan, picks);
  return first_step;
}

}  // namespace

Ensemble ensemble_for(Plan& plan, const Device& device, Share share) {
  return {plan.members, plan.rows.members,
          plan.spec,    {&plan.objective(), plan.spec.metrics, plan.threshold},
          device,       share};
}

void hold_trials(Plan& plan, const Device& device, Notes& notes) {
  Checkpoints none({});
  if (plan.is_on_trial) std::ignore = choose_members(plan, device, none, {}, notes, alone());
}

std::optional<Trained> train(Plan& plan, const Device& device, Checkpoints& checkpoints,
                             const Callbacks& callbacks, Notes& notes, Ranks& ranks) {
  require_same_plans(plan, ranks);
  keep_own_share(plan, ranks);
  const bool had_trials = plan.is_on_trial;
  std::optional<std::uint64_t> first_step =
      had_trials ? choose_members(plan, device, checkpoints, callbacks, notes, ranks) : 0;
  if (!first_step) return std::nullopt;

  const Spec& spec = plan.spec;
  Ensemble ensemble = ensemble_for(plan, device, ranks.share());
  if (const Precision dtype = spec.training.dtype; !ensemble.backend().multiplies_in(dtype)) {
    notes.notice(fmt::format(
        "train.dtype {} is for --backend cuda{}, so this run uses float32", precision_names(dtype),
        dtype == Precision::bfloat16 ? ", or --backend cpu with avx512_bf16" : ""));
  }
  if (!plan.finished.empty()) {
    std::vector<Snapshot> states;
    for (auto& state : std::exchange(plan.finished, {}))
      states.push_back(std::move(state).value_or(Snapshot{}));
    ensemble.restore(std::move(states));
  }
  if (!had_trials && checkpoints.start(plan, ensemble, notes))
    first_step = ensemble.progress().steps;
  if (callbacks.started) callbacks.started(ensemble);
  if (!run_to_the_end(ensemble, checkpoints, callbacks, ranks)) return std::nullopt;
  if (spec.calibrate)
    scale_logits(plan.members, spec.training.loss,
                 fit_logit_factor(OutOfFold(plan, device).evaluate(plan.threshold)));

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
                 .resumed_from_step = *first_step,
                 .simd = ensemble.backend().simd(),
                 .threads = ensemble.threads()};
}

}  // namespace vnet
