#pragma once

#include <span>
#include <vector>

#include "vnet/fit/blend.hpp"

namespace vnet {

/// For a regression with next to no noise: more candidates, which are the best smooth one trained
/// for longer, on the same folds. Empty once that has stopped paying. It depends on the candidates
/// alone, so a run that is resumed asks for the same.
[[nodiscard]] std::vector<MemberSpec> longer_candidates(const Spec& spec,
                                                        std::span<const SharedFitted> candidates);

/// Only the longer candidates of one round if those beat all others, since a blend with bins would
/// spoil their slopes. Else all.
[[nodiscard]] std::vector<SharedFitted> candidates_to_blend(
    const Spec& spec, std::span<const SharedFitted> candidates);

}  // namespace vnet
