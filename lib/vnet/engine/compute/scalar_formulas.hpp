#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "vnet/engine/compute/activation.hpp"
#include "vnet/engine/compute/on_device.hpp"
#include "vnet/spec/training_options.hpp"

// The activations and losses for one float at a time.
namespace vnet::scalar {

using Value = float;

VNET_ON_DEVICE inline Value splat(float x) { return x; }
VNET_ON_DEVICE inline Value if_positive(Value x, Value yes, Value no) { return x <= 0 ? no : yes; }
VNET_ON_DEVICE inline Value abs_of(Value x) { return std::fabs(x); }
VNET_ON_DEVICE inline Value max_of(Value a, Value b) { return std::fmax(a, b); }
VNET_ON_DEVICE inline Value clamp(Value x, float bound) { return std::clamp(x, -bound, bound); }
VNET_ON_DEVICE inline Value fma(Value a, Value b, Value c) { return std::fma(a, b, c); }
VNET_ON_DEVICE inline Value log_of(Value x) { return std::log(x); }
VNET_ON_DEVICE inline Value log1p_of(Value x) { return std::log1p(x); }
VNET_ON_DEVICE inline Value exp_of(Value x) { return std::exp(x); }
VNET_ON_DEVICE inline Value expm1_of(Value x) { return std::expm1(x); }
VNET_ON_DEVICE inline Value tanh_of(Value x) { return std::tanh(x); }
VNET_ON_DEVICE inline Value sin_of(Value x) { return std::sin(x); }
VNET_ON_DEVICE inline Value cos_of(Value x) { return std::cos(x); }

VNET_ON_DEVICE inline Value normal_cdf(Value x) {
  return std::erfc(-x / std::numbers::sqrt2_v<float>) / 2;
}
VNET_ON_DEVICE inline Value gelu_of(Value x) { return x * normal_cdf(x); }
VNET_ON_DEVICE inline Value gelu_slope(Value x) {
  return normal_cdf(x) + x * (0.39894228F * std::exp(-0.5F * x * x));
}

#include "vnet/engine/compute/activation_formulas.inc"
#include "vnet/engine/compute/loss_formulas.inc"

}  // namespace vnet::scalar
