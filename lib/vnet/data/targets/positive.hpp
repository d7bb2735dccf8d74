#pragma once

#include <string_view>

#include "vnet/data/targets/truth.hpp"

namespace vnet {

/// Of two classes, chooses the one that precision, recall, a threshold and a direction are about.
/// The labels settle it if they can, and else it is the rarer class.
[[nodiscard]] Targets with_evident_positive(Targets targets, const Truth& truth);

/// Refuses a `setting` that depends on the positive class, if other rows could well swap the two.
void require_settled_positive(const Targets& targets, std::string_view setting);

}  // namespace vnet
