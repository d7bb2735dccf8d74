#include "vnet/engine/train/optimizer.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/core/math.hpp"

namespace vnet {
namespace {

double scheduled_rate(const OptimizerOptions& optimizer, RunLength length, std::uint64_t step,
                      std::size_t plateau_cuts) {
  const ScheduleOptions& schedule = optimizer.schedule;
  const double base = optimizer.base_rate();
  const double floor = std::min(schedule.min_rate, base);
  const std::uint64_t epoch = step / length.steps_per_epoch;
  const auto after_cuts = [&](std::uint64_t cuts) {
    return std::max(base * math::whole_power(schedule.cut(), cuts), floor);
  };
  switch (schedule.type) {
    case ScheduleKind::step:
      return after_cuts(epoch / schedule.every);
    case ScheduleKind::exponential:
      return after_cuts(epoch);
    case ScheduleKind::plateau:
      return after_cuts(plateau_cuts);
    case ScheduleKind::cosine: {
      const double elapsed =
          static_cast<double>(step) / static_cast<double>(length.steps_per_epoch) - schedule.warmup;
      if (elapsed <= 0) return base;
      const double share = elapsed / (static_cast<double>(length.epochs) - schedule.warmup);
      return floor + (base - floor) * (1 + math::cos_of_turns(share / 2)) / 2;
    }
    case ScheduleKind::constant:
      break;
  }
  return base;
}

}  // namespace

std::size_t moment_count(const OptimizerOptions& optimizer) {
  if (optimizer.type != OptimizerKind::sgd) return 2;
  return optimizer.kept_velocity() > 0 ? 1 : 0;
}

UpdateRule update_rule(const OptimizerOptions& optimizer, double rate, std::uint64_t step) {
  const auto real = [](double value) { return static_cast<float>(value); };
  UpdateRule rule;
  if (optimizer.type == OptimizerKind::muon && rate > 0)
    rate *= optimizer.adam_learning_rate / optimizer.base_rate();
  if (optimizer.type == OptimizerKind::adamw || optimizer.type == OptimizerKind::muon) {
    rule.shrink = real(1 - rate * optimizer.decay());
  } else {
    rule.l2 = real(optimizer.decay());
  }
  if (optimizer.type == OptimizerKind::sgd) {
    if (optimizer.kept_velocity() > 0)
      rule.kind = optimizer.nesterov ? UpdateRule::Kind::nesterov : UpdateRule::Kind::momentum;
    rule.rate = real(rate);
    rule.beta_1 = real(optimizer.kept_velocity());
    return rule;
  }
  rule.kind = UpdateRule::Kind::adam;
  rule.rate = real(rate / (1 - math::whole_power(optimizer.beta_1, step + 1)));
  rule.root_correction = real(1 / std::sqrt(1 - math::whole_power(optimizer.beta_2, step + 1)));
  rule.beta_1 = real(optimizer.beta_1);
  rule.beta_2 = real(optimizer.beta_2);
  rule.rest_1 = real(1 - optimizer.beta_1);
  rule.rest_2 = real(1 - optimizer.beta_2);
  rule.epsilon = real(optimizer.epsilon);
  return rule;
}

MuonRule muon_rule(const OptimizerOptions& optimizer, double rate) {
  return {.rate = static_cast<float>(rate),
          .shrink = static_cast<float>(1 - rate * optimizer.decay()),
          .momentum = static_cast<float>(optimizer.kept_velocity()),
          .rest = static_cast<float>(1 - optimizer.kept_velocity())};
}

double learning_rate(const OptimizerOptions& optimizer, RunLength length, std::uint64_t step,
                     std::size_t plateau_cuts) {
  const auto finished = static_cast<double>(step);
  const double warmup_steps =
      optimizer.schedule.warmup * static_cast<double>(length.steps_per_epoch);
  const double warmth = finished + 1 < warmup_steps ? (finished + 1) / warmup_steps : 1;
  return warmth * scheduled_rate(optimizer, length, step, plateau_cuts) /
         (1 + optimizer.lr_decay * finished);
}

float average_share(double epochs, RunLength length, std::uint64_t step) {
  // Early on it remembers only the last fifth of the run, so that the first weights fade quickly.
  const double memory =
      std::min(epochs * static_cast<double>(length.steps_per_epoch), static_cast<double>(step) / 5);
  return static_cast<float>(1 / (1 + memory));
}

}  // namespace vnet
