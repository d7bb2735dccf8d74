#pragma once

#include "vnet/nn/sequential.hpp"
#include "vnet/plan/plan_rows.hpp"

namespace vnet {

/// Checks metrics, gates, early stopping, calibration and the threshold against the rows that a run
/// has, so that none fails after training. In the result every name has its prefix, and `metrics`
/// lists all that are needed.
[[nodiscard]] Spec with_checked_scores(Spec spec, const Objective& objective, const PlanRows& rows,
                                       const Sequential& network, Notes& notes);

}  // namespace vnet
