#pragma once

#include <span>

#include "vnet/spec/json.hpp"
#include "vnet/spec/shape.hpp"

namespace vnet {

/// The layer types that a config may name.
using LayerTypes = std::span<const Variant>;

/// Checks a config against a shape and returns it in one spelling: no nulls, names as declared,
/// `"ReLU"` as `{"type": "ReLU"}`, and `1e2` as 100 where a whole number is wanted.
[[nodiscard]] Json conform(const Json& config, const Shape& shape, LayerTypes layer_types);

}  // namespace vnet
