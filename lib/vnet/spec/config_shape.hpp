#pragma once

#include <string>
#include <vector>

#include "vnet/spec/shape.hpp"

namespace vnet {

/// Every key of a config, apart from those of the layers, which come with their types.
[[nodiscard]] const Shape& config_shape();

/// The paths of the keys that say how a file is read, which may change after training.
[[nodiscard]] std::vector<std::string> reading_keys();

}  // namespace vnet
