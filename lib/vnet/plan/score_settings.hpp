#pragma once

#include "vnet/plan/plan.hpp"

namespace vnet {

/// Checks metrics, gates, early stopping and the threshold against the rows that the plan has, so
/// that none fails after training. Gives every name its prefix, and lists every metric needed.
void settle_scores(Plan& plan, Notes& notes);

/// Refuses a threshold where there is nothing for it to decide.
void check_threshold_applies(const Targets& targets, const std::string& place);

}  // namespace vnet
