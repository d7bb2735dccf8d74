#pragma once

#include "vnet/model/metrics/evaluation.hpp"

// Temperature scaling: one factor on the logits, which changes no row's most likely class.
namespace vnet {

/// The factor that gives these rows the lowest log loss.
[[nodiscard]] double fit_logit_factor(const Evaluation& held_out);

}  // namespace vnet
