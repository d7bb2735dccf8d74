#pragma once

#include <cstddef>
#include <span>

#include "vnet/engine/compute/operations.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

// Operations that read a network's own inputs.

/// Adds the lookup to the forward pass. In a program that differentiates, its backward pass adds to
/// the gradient of `input`, which must start as zeros.
void lower_lookup(Program& program, const op::Embed& lookup, const Signal& input,
                  const Signal& output);

/// Those of the inputs that are listed, which must be in rising order.
[[nodiscard]] Signal lower_selection(Program& program, const Signal& input,
                                     std::span<const std::size_t> selected);

/// `signal`, plus some of the network's inputs times `slopes` of (sources, outputs).
[[nodiscard]] Signal lower_bypass(Program& program, const Signal& signal,
                                  std::span<const std::size_t> sources, Matrix slopes);

}  // namespace vnet
