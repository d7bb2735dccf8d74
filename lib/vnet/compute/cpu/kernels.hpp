#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "vnet/compute/backend.hpp"
#include "vnet/compute/cpu/pool.hpp"

namespace vnet::cpu {

/// What kernels share during a step.
struct Context {
  explicit Context(std::size_t threads) : pool(threads) {}

  Pool pool;
  Step step;
  LossTally tally;
};

/// The kernels as compiled for one instruction set. All sets give the same bytes.
struct Kernels {
  std::string_view name;
  void (*run)(Context&, std::span<const Operation>);
};

/// Those that this CPU can run, widest first. Empty on a CPU without fused multiply-add.
[[nodiscard]] std::vector<Kernels> supported_kernels();

}  // namespace vnet::cpu
