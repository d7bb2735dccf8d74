#pragma once

#include <span>
#include <vector>

#include "vnet/fit/blend.hpp"

namespace vnet {

/// For a regression with next to no noise, proposes to train the best smooth candidate for longer,
/// on the same folds. The result is empty once that has stopped paying. It depends on the
/// candidates alone, so a run that is resumed asks for the same.
[[nodiscard]] std::vector<MemberSpec> longer_candidates(const Spec& spec,
                                                        std::span<const SharedFitted> candidates);

/// Returns all candidates, unless those of one longer round beat the others. It then returns only
/// those, since a blend with bins would spoil their slopes.
[[nodiscard]] std::vector<SharedFitted> candidates_to_blend(
    const Spec& spec, std::span<const SharedFitted> candidates);

}  // namespace vnet
