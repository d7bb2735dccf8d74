#pragma once

#include <span>

#include "vnet/spec/fault.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/shape.hpp"

namespace vnet {

/// The layer types that a config may name.
using LayerTypes = std::span<const Variant>;

/// Checks a config against a shape and returns it in one spelling: no nulls, names as declared,
/// `"ReLU"` as `{"type": "ReLU"}`, and `1e2` as 100 where a whole number is wanted. It goes on
/// after a fault with what was probably meant. A key that is wrong is then left out of the result,
/// and such an entry of a list is null.
[[nodiscard]] Json conform(const Json& config, const Shape& shape, LayerTypes layer_types,
                           Faults& faults);

}  // namespace vnet
