#pragma once

#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

/// The bits of its filters are added to `filters`, as text.
[[nodiscard]] Json write_provenance(const Provenance& provenance, std::string& filters);
/// Throws nlohmann's exceptions, or an Error, if the JSON is not one that was written here.
[[nodiscard]] Provenance read_provenance(const Json& json, std::string_view filters);

}  // namespace vnet
