#include "vnet/engine/train/loop.hpp"

#include <fmt/format.h>

#include "vnet/core/stopwatch.hpp"
#include "vnet/engine/compute/matrix.hpp"
#include "vnet/engine/train/ridge.hpp"

namespace vnet {
namespace {

// The length of a burst must not depend on timing, since it fixes the order in which losses are
// added up.
std::size_t steps_in_a_burst(std::size_t multiply_adds, std::size_t parameters,
                             std::size_t batch_size) {
  constexpr std::size_t longest = 256;
  constexpr std::size_t update_cost = 16;  // in samples
  return std::clamp<std::size_t>(multiply_adds / ((parameters + 1) * (batch_size + update_cost)), 1,
                                 longest);
}

}  // namespace

bool BestScore::offer(double value, bool higher_is_better, double margin, std::size_t at_epoch) {
  const bool gains =
      !std::isnan(value) && (!best || (higher_is_better ? value - *best : *best - value) > margin);
  if (gains) *this = {value, at_epoch, 0};
  if (!gains) ++stalled;
  return gains;
}

bool BestScore::tolerate(double value, bool higher_is_better, double tolerance,
                         std::size_t at_epoch) {
  // Every score that is better when higher is 1 at best, and every other is 0.
  const auto shortfall = [&](double score) { return higher_is_better ? 1 - score : score; };
  const bool close =
      best && tolerance > 0 && shortfall(value) <= shortfall(*best) * (1 + tolerance);
  if (close) *this = {best, at_epoch, 0};
  return close;
}

Loop::Loop(Sequential& network, Backend& backend, TrainingOptions options, const Feed& feed)
    : options_(std::move(options)),
      network_(&network),
      ranks_(feed.ranks),
      rows_(std::reduce(feed.chunk_sizes.begin(), feed.chunk_sizes.end())),
      batches_(feed, options_),
      length_{batches_.steps_per_epoch(), options_.epochs},
      burst_steps_(steps_in_a_burst(backend.multiply_adds_in_a_burst(), parameter_count(network),
                                    batches_.batch_size())),
      threads_(backend.threads(), parameter_count(network) * batches_.capacity()),
      parameters_(backend, network.parameters(), moment_count(options_.optimizer)),
      pass_({&network, 1}, parameters_, options_.loss,
            {.mode = Mode::training,
             .capacity = batches_.capacity(),
             .updates = true,
             .clip_norm = options_.optimizer.clip_norm,
             .muon_steps =
                 options_.optimizer.type == OptimizerKind::muon ? options_.optimizer.steps : 0,
             .ranks = ranks_},
            *feed.example) {
  if (options_.augment) {
    augmenter_.emplace(options_, feed, batches_.capacity());
  } else if (feed.is_resident) {
    pass_.make_resident(*feed.example);
  }
  if (options_.average <= 0) return;
  Parameters& average = average_.emplace(backend, network.parameters(), 0);
  for (const auto& [name, parameter] : network.parameters()) {
    const Matrix value = parameters_.slot(*parameter).value;
    if (parameter->is_sparse) {
      average.alias(*parameter, value);  // since averaging would touch every row
    } else {
      averaging_.emplace_back(op::Average{value, average.slot(*parameter).value});
    }
  }
}

double Loop::rate_at(std::uint64_t step) const {
  return learning_rate(options_.optimizer, length_, step, state_.plateau_cuts);
}

void Loop::step() {
  const Batches::Batch drawn = batches_.at(state_.step);
  const Batches::Batch batch =
      augmenter_ ? augmenter_->vary(drawn, batches_.rows_at_hand(), state_.step) : drawn;
  const double rate = rate_at(state_.step);
  pass_.run(batch.data, batch.rows, batch.upcoming,
            {.samples = batch.rows.size(),
             .index = state_.step,
             .update = update_rule(options_.optimizer, rate, state_.step),
             .muon = muon_rule(options_.optimizer, rate),
             .average_share = average_share(options_.average, length_, state_.step),
             .precision = options_.dtype,
             .samples_elsewhere = batch.size - batch.rows.size(),
             .first_sample = batch.first_sample,
             .ranks = batch.stride});
  parameters_.backend().run(averaging_);
  ++state_.step;
}

void Loop::run_burst() {
  const Stopwatch clock;
  const std::uint64_t end = std::min<std::uint64_t>(state_.step + burst_steps_,
                                                    (epochs_done() + 1) * length_.steps_per_epoch);
  const std::uint64_t steps = end - state_.step;
  parameters_.backend().limit_threads(threads_.current());
  while (state_.step < end) step();
  threads_.record(steps, clock.seconds());
  parameters_.backend().limit_threads(parameters_.backend().threads());
  for (const LossTally& tally : ranks_->each(parameters_.backend().take_loss())) {
    if (tally.first_diverged_step)
      diverge(*tally.first_diverged_step, "the loss is no longer finite");
    state_.epoch_loss += tally.sum;
  }
  state_.epoch_seconds += clock.seconds();
}

Error divergence(const OptimizerOptions& optimizer, const std::string& how) {
  return {Failure::diverged, "training diverged " + how,
          fmt::format("lower optimizer.learning_rate from {:g} to {:g} or less, set "
                      "optimizer.clip_norm, or check data.scale",
                      optimizer.base_rate(), optimizer.base_rate() / 10)};
}

void Loop::diverge(std::uint64_t step, const std::string& symptom) const {
  throw divergence(options_.optimizer,
                   fmt::format("in epoch {}, at step {}: {}", step / length_.steps_per_epoch + 1,
                               step + 1, symptom));
}

double Loop::running_loss() const {
  const std::size_t rows =
      (state_.step - epochs_done() * length_.steps_per_epoch) * batches_.batch_size();
  if (rows == 0) return state_.history.empty() ? std::nan("") : state_.history.back().loss;
  return state_.epoch_loss / static_cast<double>(std::min(rows, rows_));
}

void Loop::check_plateau_and_stopping(const Epoch& epoch, const Validation& validation) {
  const ScheduleOptions& schedule = options_.optimizer.schedule;
  if (schedule.type == ScheduleKind::plateau) {
    constexpr double relative_gain = 1e-4;  // PyTorch's
    BestScore& record = state_.plateau;
    record.offer(validation.loss.value_or(epoch.loss), false,
                 relative_gain * record.best.value_or(0), epoch.number);
    if (record.stalled > schedule.patience) {
      ++state_.plateau_cuts;
      record.stalled = 0;
    }
  }
  if (const auto& rule = options_.early_stopping) {
    const double value = validation.stopping.value_or(epoch.loss);
    const bool upward = validation.higher_is_better;
    BestScore& record = state_.stopping;
    if (record.offer(value, upward, rule->min_delta, epoch.number) ||
        record.tolerate(value, upward, rule->tolerance, epoch.number)) {
      best_ = result().snapshot(Parameters::Parts::values);
    } else {
      state_.stopped_early = record.stalled >= rule->patience;
    }
  }
}

void Loop::end_epoch(const Hooks& hooks) {
  const Validation validation = hooks.validate ? hooks.validate() : Validation{};
  const Epoch epoch{.number = epochs_done() + 1,
                    .loss = running_loss(),
                    .learning_rate = rate_at(state_.step - 1),
                    .seconds = state_.epoch_seconds,
                    .validation = validation.scores};
  state_.history.push_back(epoch);
  state_.epoch_loss = state_.epoch_seconds = 0;
  check_plateau_and_stopping(epoch, validation);
}

// The steps that follow have a rate of 0, and only measure the loss.
void Loop::fit_exactly() {
  fit_ridge(*network_, batches_.feed(), options_);
  const Tensors fitted = network_->state_dict();
  parameters_.restore(fitted);
  if (average_) average_->restore(fitted);
}

void Loop::run(const Hooks& hooks) {
  if (options_.optimizer.type == OptimizerKind::ridge && state_.step == 0 && !done()) fit_exactly();
  while (!done()) {
    run_burst();
    if (state_.step == (epochs_done() + 1) * length_.steps_per_epoch) end_epoch(hooks);
    if (hooks.tick && !hooks.tick()) return;
  }
}

void Loop::finish() {
  result().restore(best_);
  // No loss has yet been taken with the weights of the very last update.
  for (const auto& [name, tensor] : result().snapshot(Parameters::Parts::values)) {
    if (std::ranges::all_of(tensor.storage(), [](float value) { return std::isfinite(value); }))
      continue;
    diverge(std::max<std::uint64_t>(state_.step, 1) - 1,
            fmt::format("the tensor {} is no longer finite", name));
  }
  result().download();
}

Snapshot Loop::snapshot() const {
  return {state_, parameters_.snapshot(Parameters::Parts::values_and_moments),
          average_ ? average_->snapshot(Parameters::Parts::values) : Tensors(), best_};
}

void Loop::restore(Snapshot snapshot) {
  parameters_.restore(snapshot.tensors);
  if (average_) average_->restore(snapshot.average);
  state_ = std::move(snapshot.state);
  best_ = std::move(snapshot.best);
}

}  // namespace vnet
