#pragma once

#include "vnet/spec/shape.hpp"

namespace vnet {

/// Every key of a config, apart from those of the layers, which come with their types.
[[nodiscard]] const Shape& config_shape();

}  // namespace vnet
