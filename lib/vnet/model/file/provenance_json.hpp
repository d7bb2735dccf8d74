#pragma once

#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

[[nodiscard]] Json write_provenance(const Provenance& provenance);
/// Throws nlohmann's exceptions, or an Error, if the JSON is not one that was written here.
[[nodiscard]] Provenance read_provenance(const Json& json);

}  // namespace vnet
