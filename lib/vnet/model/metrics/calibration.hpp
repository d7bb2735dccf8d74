#pragma once

#include <vector>

#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// Temperature scaling: the factor on the logits that gives these rows the lowest log loss. It
/// changes no row's most likely class.
[[nodiscard]] double fit_logit_factor(const Evaluation& held_out);

/// What to add to the logarithm of each target's mean, so that the predictions of these rows add up
/// to their targets. A GLM's intercept does that, but early stopping and averaging do not.
[[nodiscard]] std::vector<double> fit_log_shifts(const Evaluation& trained);

}  // namespace vnet
