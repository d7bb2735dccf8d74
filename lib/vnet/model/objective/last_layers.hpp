#pragma once

#include "vnet/data/targets/targets.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

// The end that a network needs for its targets, and the loss that goes with it.

/// Of the default network.
[[nodiscard]] NetworkEnd default_end(const Targets& targets, const Spec& spec);
/// Refuses another number of outputs than the targets need.
void check_outputs(const Targets& targets, std::size_t inputs, std::size_t outputs);
/// The spec's loss, or else the one that suits the targets and the end. Refuses one that does not
/// fit.
[[nodiscard]] LossOptions choose_loss(const Spec& spec, const NetworkEnd& end,
                                      const Targets& targets);

}  // namespace vnet
