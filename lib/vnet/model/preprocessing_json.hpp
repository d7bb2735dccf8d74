#pragma once

#include "vnet/features/preprocessing.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

[[nodiscard]] Json write_preprocessing(const Preprocessing& preprocessing);

/// Throws nlohmann's exceptions, or an Error, if the JSON is not one that was written here.
[[nodiscard]] Preprocessing read_preprocessing(const Json& json);

}  // namespace vnet
