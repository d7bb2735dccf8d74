#pragma once

#include "vnet/data/targets/truth.hpp"

namespace vnet {

/// Of two classes, the one that users mean by precision and recall, if its label or its share says
/// so. Else it stays as the targets have it.
[[nodiscard]] std::size_t evident_positive(const Targets& targets, const Truth& truth);

}  // namespace vnet
