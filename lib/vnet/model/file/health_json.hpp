#pragma once

#include "vnet/model/health.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

/// As the model file and `--json` have it, with four significant digits.
[[nodiscard]] Json write_health(const Health& health);
[[nodiscard]] Health read_health(const Json& json);

}  // namespace vnet
