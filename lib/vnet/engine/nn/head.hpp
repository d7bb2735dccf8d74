#pragma once

#include <cstdint>
#include <span>

#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// Where a loss takes over from a network. Cross-entropy is computed from the logits, so a last
/// Softmax or Sigmoid is left to the loss, and a network without one is taken to give logits.
struct Head {
  std::size_t layers;  ///< How many run before the loss.
  Link link;
};

[[nodiscard]] Link link_of(const LossOptions& loss);
[[nodiscard]] Head head_of(const Sequential& network, const LossOptions& loss);

/// The trainable affine layer whose outputs are the network's logits, or else the logarithms of its
/// means, for which it needs biases. Null if there is none.
[[nodiscard]] Layer* logit_layer(const Sequential& network, const LossOptions& loss);

/// Multiplies the parameters of each member's `logit_layer`, so that a model needs nothing else.
void scale_logits(std::span<Sequential> members, const LossOptions& loss, double factor);
/// Adds to the biases of each member's `logit_layer`.
void shift_logits(std::span<Sequential> members, const LossOptions& loss,
                  std::span<const double> shifts);

/// Multiplies the outputs of an affine layer.
void scale_parameters(Layer& layer, double factor);
/// Adds to the outputs of an affine layer that has biases.
void shift_biases(Layer& layer, std::span<const double> shifts);

}  // namespace vnet
