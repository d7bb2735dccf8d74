#pragma once

#include "vnet/fit/finish/out_of_fold.hpp"

namespace vnet {

/// Scales what a forecasting ensemble adds to its baseline by the factor from 0 to 1 that serves
/// its folds best. On a short series, the networks then fall back on the baseline.
void damp_departures(Members& networks, const Prepared& prepared, OutOfFold& folds);

/// Members with a robust loss aim between the median and the mean. Where the model's own loss is
/// the squared error, this shifts all members so that the folds' errors have a mean of 0.
void restore_mean(Members& networks, const Spec& spec, OutOfFold& folds);

}  // namespace vnet
