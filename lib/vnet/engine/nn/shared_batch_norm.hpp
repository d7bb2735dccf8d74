#pragma once

#include "vnet/engine/nn/program.hpp"

// BatchNorm over a batch that several ranks share. The host takes the statistics and adds them up
// over the ranks; the back end then applies them as if they were constants.
namespace vnet {

/// Adds the step that measures the batch, and returns the operation that must follow it.
[[nodiscard]] op::BatchNorm measure_across_ranks(Program& program, op::BatchNorm forward);

/// Adds what must run after `backward`: the part of the gradient that goes through the statistics.
void correct_across_ranks(Program& program, const op::BatchNormGradient& backward);

}  // namespace vnet
