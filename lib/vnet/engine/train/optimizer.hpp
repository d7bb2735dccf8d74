#pragma once

#include <cstddef>
#include <cstdint>

#include "vnet/engine/compute/operations.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// How many matrices of state the optimizer keeps for each parameter.
[[nodiscard]] std::size_t moment_count(const OptimizerOptions& optimizer);

/// `step` counts finished steps from 0.
[[nodiscard]] UpdateRule update_rule(const OptimizerOptions& optimizer, double rate,
                                     std::uint64_t step);

[[nodiscard]] MuonRule muon_rule(const OptimizerOptions& optimizer, double rate);

struct RunLength {
  std::size_t steps_per_epoch;
  std::size_t epochs;
};

/// The rate of a step, after schedule, warm-up and `lr_decay`.
[[nodiscard]] double learning_rate(const OptimizerOptions& optimizer, RunLength length,
                                   std::uint64_t step, std::size_t plateau_cuts);

/// How much a step's weights count in an average that remembers about `epochs` epochs.
[[nodiscard]] float average_share(double epochs, RunLength length, std::uint64_t step);

}  // namespace vnet
