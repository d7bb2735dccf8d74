#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "vnet/engine/nn/program.hpp"
#include "vnet/engine/nn/sequential.hpp"

// A model is one network, or an ensemble of several.
namespace vnet {

using Members = std::vector<Sequential>;

/// What stands before the names of a member's tensors: `m0.`, or nothing for a lone network.
[[nodiscard]] std::string member_prefix(std::size_t index, std::size_t count);

/// Those of all members, under their names in a model.
[[nodiscard]] std::vector<NamedParameter> parameters_of(std::span<Sequential> members);

[[nodiscard]] std::size_t parameter_count(Members& members);

/// Adds the weighted mean of the members' outputs, each up to where the loss takes over. A member
/// whose weight is 0 does not run.
[[nodiscard]] Signal lower_mean(std::span<Sequential> members, std::span<const double> weights,
                                const LossOptions& loss, Program& program, Signal input);

}  // namespace vnet
