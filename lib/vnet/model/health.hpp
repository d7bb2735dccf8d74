#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace vnet {

/// How one layer with weights does on some training rows. A figure that overflowed is NaN.
struct LayerHealth {
  std::string layer;  ///< `2`, or `2.0` for the first layer inside it.
  std::string type;
  double dead = 0;       ///< The share of its units that their activation cuts off on every row.
  double saturated = 0;  ///< The share that are on a flat end of it on most rows.
  double weight_norm = 0;
  double gradient_norm = 0;
  double update_ratio = 0;  ///< The norm of one step of the optimizer, over that of the weights.
};

/// The figures under their names.
inline constexpr std::array<std::pair<const char*, double LayerHealth::*>, 5> health_figures{
    {{"dead", &LayerHealth::dead},
     {"saturated", &LayerHealth::saturated},
     {"weight_norm", &LayerHealth::weight_norm},
     {"gradient_norm", &LayerHealth::gradient_norm},
     {"update_ratio", &LayerHealth::update_ratio}}};

/// That of a model's first network.
using Health = std::vector<LayerHealth>;

}  // namespace vnet
