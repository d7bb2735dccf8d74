#pragma once

#include <span>

#include "vnet/fit/blend.hpp"
#include "vnet/fit/prepare/prepare.hpp"

namespace vnet {

struct BlendSize {
  std::size_t picks;
  std::size_t most_on_a_fold = SIZE_MAX;  ///< Beyond it, the folds take the picks in turn.
};

/// The spec with the best blend for each fold. A candidate's `seed` stands for its setting, and
/// each setting must be on the same folds. A fold's own rows have no say in its blend, so they
/// still score it honestly.
[[nodiscard]] Blend select(const Prepared& prepared, const Spec& spec,
                           std::span<const SharedFitted> candidates, BlendSize size);

/// The best blend of candidates that are all on one fold, and that is all of the model. It has at
/// least two members, so that it keeps that fold.
[[nodiscard]] Blend select_within_fold(const Prepared& prepared, const Spec& spec,
                                       std::span<const SharedFitted> candidates, std::size_t picks);

}  // namespace vnet
