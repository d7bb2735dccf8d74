#pragma once

#include <cstdint>

#include "vnet/core/names.hpp"

namespace vnet {

enum class ActivationKind : std::uint8_t { relu, leaky_relu, tanh, sigmoid, gelu, silu, elu };
inline constexpr Names<ActivationKind, 7> activation_names{
    {"ReLU", "LeakyReLU", "Tanh", "Sigmoid", "GELU", "SiLU", "ELU"}};

/// An element-wise function. The formulas are in activation_formulas.inc.
struct Activation {
  ActivationKind kind = ActivationKind::relu;
  float alpha = 0;  ///< LeakyReLU's negative slope, or ELU's scale.

  /// Whether the slope follows from the result, so that the input can be overwritten.
  [[nodiscard]] constexpr bool slope_from_output() const {
    return kind != ActivationKind::gelu && kind != ActivationKind::silu;
  }
};

}  // namespace vnet
