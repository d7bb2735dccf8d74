#pragma once

#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

// An exposure multiplies a predicted mean, as the length of a policy does its expected claims.

/// The feature, with the one input that is added to the logarithm of the mean.
[[nodiscard]] Feature as_exposure(Feature feature);

/// Refuses an exposure that is missing or negative. The table's features are the preprocessing's.
void check_exposures(const Preprocessing& preprocessing, const Table& table);

/// Refuses a row that has a target above 0 without any exposure, which no rate could explain.
void check_exposed_targets(const Preprocessing& preprocessing, const Table& table,
                           const Truth& truth);

}  // namespace vnet
