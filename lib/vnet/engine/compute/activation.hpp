#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "vnet/core/names.hpp"

namespace vnet {

enum class ActivationKind : std::uint8_t {
#define VNET_ACTIVATION(kind, traits, value, chain) kind,
#include "vnet/engine/compute/activations.inc"
#undef VNET_ACTIVATION
};

struct ActivationTraits {
  std::string_view name;
  std::optional<double> default_alpha{};  ///< Absent if it has no `alpha`.
  bool saves_input = false;               ///< Else the slope follows from the output.
  bool is_unbounded = false;              ///< Above and below.
  bool is_monotone = true;
  // Hardly any gradient passes an input up to the first of these, or of a size above the second.
  float dead_up_to = -std::numeric_limits<float>::infinity();
  float flat_beyond = std::numeric_limits<float>::infinity();
};

inline constexpr std::array activation_traits{
#define VNET_TRAITS(...) ActivationTraits{__VA_ARGS__},
#define VNET_ACTIVATION(kind, traits, value, chain) VNET_TRAITS traits
#include "vnet/engine/compute/activations.inc"
#undef VNET_ACTIVATION
#undef VNET_TRAITS
};

inline constexpr auto activation_names = [] {
  Names<ActivationKind, activation_traits.size()> all{};
  for (std::size_t i = 0; i < all.names.size(); ++i) all.names[i] = activation_traits[i].name;
  return all;
}();

/// An element-wise function. activations.inc defines them.
struct Activation {
  ActivationKind kind = ActivationKind::relu;
  float alpha = 0;  ///< LeakyReLU's negative slope, or ELU's scale.

  [[nodiscard]] constexpr const ActivationTraits& traits() const {
    return activation_traits.at(static_cast<std::size_t>(kind));
  }
  /// Whether the input can be overwritten.
  [[nodiscard]] constexpr bool slope_from_output() const { return !traits().saves_input; }
};

}  // namespace vnet
