#pragma once

#include <cmath>

#include "vnet/engine/compute/on_device.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

namespace scalar {

struct Term {
  float loss, slope;
};

/// Tweedie's deviance of the mean e^y, in a form that holds at the powers 1 and 2 and near them.
VNET_ON_DEVICE inline Term deviance_of(float y, float target, float power) {
  constexpr float bound = LossOptions::log_mean_bound;
  y = std::fabs(y) > bound ? std::copysign(bound, y) : y;
  const float pull = target * std::exp((1 - power) * y);
  const float push = std::exp((2 - power) * y);
  if (target <= 0) return {2 * push / (2 - power), 2 * push};
  const float gap = std::log(target) - y;
  const auto rise = [gap](float rate) { return rate == 0 ? gap : std::expm1(rate * gap) / rate; };
  return {2 * (pull * rise(1 - power) - push * rise(2 - power)), 2 * (push - pull)};
}

}  // namespace scalar

}  // namespace vnet
