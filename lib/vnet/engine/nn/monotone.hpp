#pragma once

#include <span>
#include <vector>

#include "vnet/core/direction.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/spec/layer_spec.hpp"

namespace vnet {

// A network is monotone by construction if every unit has a direction, and every weight the sign
// that leads from one direction to the next. Units that rise stand beside units that fall, so that
// one convex activation can build any monotone shape. Free units see only the free inputs.

using Directions = std::vector<Direction>;

enum class WeightsOrigin : std::uint8_t { drawn, saved };

/// Gives a built network's parameters the bounds within which its outputs follow its inputs in
/// these directions. Weights that were drawn are moved there, and saved ones must lie there.
/// Refuses a layer that cannot keep the order.
void make_monotone(Sequential& network, std::span<const LayerSpec> layers, Directions inputs,
                   const Directions& outputs, WeightsOrigin origin);

}  // namespace vnet
