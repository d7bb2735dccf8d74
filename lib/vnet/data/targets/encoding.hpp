#pragma once

#include "vnet/core/array.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

// From the truth to what a loss compares the network's outputs with.

/// With a regression's scales fitted to these rows.
[[nodiscard]] Targets with_fitted_scales(Targets targets, const Truth& truth, const RowList& rows);
/// Bounds that a regression's targets evidently keep to.
[[nodiscard]] TargetRange natural_range(const Targets& targets, const Truth& truth,
                                        const RowList& rows);

/// Labels become class indices, in one column.
[[nodiscard]] Array encode_targets(const Targets& targets, const Truth& truth);

}  // namespace vnet
