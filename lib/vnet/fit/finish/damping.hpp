#pragma once

#include "vnet/fit/finish/out_of_fold.hpp"

namespace vnet {

/// Scales what a forecasting ensemble adds to its baseline by the factor from 0 to 1 that serves
/// its folds best. On a short series, the networks then fall back on the baseline.
void damp_departures(Members& networks, const Prepared& prepared, OutOfFold& folds);

}  // namespace vnet
