#pragma once

#include <cstdint>

#include "vnet/nn/sequential.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// What turns a program's outputs into probabilities.
enum class Link : std::uint8_t { none, softmax, sigmoid };

/// Where a loss takes over from a network. Cross-entropy is computed from the logits, so a last
/// Softmax or Sigmoid is left to the loss, and a network without one is taken to give logits.
struct Head {
  std::size_t layers;  ///< How many run before the loss.
  Link link;
};

[[nodiscard]] Head head_of(const Sequential& network, const LossOptions& loss);

}  // namespace vnet
