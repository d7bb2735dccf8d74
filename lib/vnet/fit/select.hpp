#pragma once

#include <span>

#include "vnet/fit/blend.hpp"
#include "vnet/fit/prepare/prepare.hpp"

namespace vnet {

/// The spec with the best blend of so many picks for each fold. A candidate's `seed` stands for its
/// setting, and each setting must be on the same folds. A fold's own rows have no say in its blend,
/// so they still score it honestly.
[[nodiscard]] Blend select(const Prepared& prepared, const Spec& spec,
                           std::span<const SharedFitted> candidates, std::size_t picks);

}  // namespace vnet
