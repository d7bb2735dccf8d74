#pragma once

#include "vnet/metrics/evaluation.hpp"
#include "vnet/nn/members.hpp"

// Temperature scaling: one factor on the logits, which changes no row's most likely class.
namespace vnet {

/// The factor that gives these rows the lowest log loss.
[[nodiscard]] double fit_logit_factor(const Evaluation& held_out);

/// The trainable affine layer whose outputs are the network's logits, or null.
[[nodiscard]] Layer* logit_layer(const Sequential& network, const LossOptions& loss);

/// Multiplies the parameters of each member's `logit_layer`, so that a model needs nothing else.
void scale_logits(std::span<Sequential> members, const LossOptions& loss, double factor);

}  // namespace vnet
