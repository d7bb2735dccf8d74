#pragma once

#include <memory>
#include <vector>

#include "vnet/fit/finish/out_of_fold.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

/// Fits to the errors of a regression on out-of-fold and validation rows. Returns null if there are
/// none.
[[nodiscard]] std::shared_ptr<const IntervalModel> fit_intervals(const Prepared& prepared,
                                                                 const Blend& blend,
                                                                 const OutOfFold* folds,
                                                                 Runner& runner);

/// Rows that are easy to cover, such as sure zeros, would let a band miss too many of the others.
/// So each conformal score is raised until no fifth of the predictions misses much more than its
/// share. The scores come in the order of the rows' predictions, and leave sorted.
void sort_and_protect_fifths(std::vector<float>& conformal_scores);

}  // namespace vnet
