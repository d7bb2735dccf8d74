#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/compute/cpu/pool.hpp"
#include "vnet/engine/compute/cpu/scratch.hpp"

namespace vnet::cpu {

/// What kernels share during a step.
struct Context {
  explicit Context(std::size_t threads) : pool(threads) {}

  Pool pool;
  Step step;
  LossTally tally;
  Scratch shared_pairs;  ///< For a product in bfloat16.
};

/// The kernels as compiled for one instruction set. In float32, all give the same bytes.
struct Kernels {
  std::string_view name;
  void (*run)(Context&, std::span<const Operation>);
  bool has_bfloat16 = false;
};

/// Those that this CPU can run, widest first. Empty on a CPU without fused multiply-add.
[[nodiscard]] std::vector<Kernels> supported_kernels();

}  // namespace vnet::cpu
