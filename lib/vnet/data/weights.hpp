#pragma once

#include "vnet/data/dataset.hpp"
#include "vnet/data/preprocessing.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// Each training row's weight times its class's, scaled to a mean of 1 so that the learning rate
/// keeps its meaning. Empty if nothing is weighted.
[[nodiscard]] Array row_weights(const Table& table, const Truth& truth, const Targets& targets,
                                const RowList& training_rows, const ClassWeights& class_weights);

}  // namespace vnet
