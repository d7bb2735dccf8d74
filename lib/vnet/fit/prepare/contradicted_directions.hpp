#pragma once

#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/schema/statements.hpp"
#include "vnet/fit/prepare/partition.hpp"

namespace vnet {

/// Refuses a monotone direction that is not forced, if the training rows clearly go the other way.
/// The network could only ignore such a column, so it is more likely a slip than knowledge.
void refuse_contradicted_directions(const Preprocessing& preprocessing, const Table& table,
                                    const Partition& partition, const Constraints& constraints);

}  // namespace vnet
