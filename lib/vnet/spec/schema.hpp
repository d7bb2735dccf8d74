#pragma once

#include "vnet/spec/conform.hpp"

namespace vnet {

/// A JSON Schema (draft 7) for configs, made from the shapes that `conform` checks them against.
[[nodiscard]] Json config_schema(LayerTypes layer_types);

}  // namespace vnet
