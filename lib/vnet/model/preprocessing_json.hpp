#pragma once

#include "vnet/core/format.hpp"
#include "vnet/features/preprocessing.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

/// Format 1 has nothing on how the file was written.
[[nodiscard]] Json write_preprocessing(const Preprocessing& preprocessing,
                                       FileFormat format = FileFormat::current);

/// Throws nlohmann's exceptions, or an Error, if the JSON is not one that was written here.
[[nodiscard]] Preprocessing read_preprocessing(const Json& json);

}  // namespace vnet
