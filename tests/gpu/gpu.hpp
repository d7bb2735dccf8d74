#pragma once

#include <memory>
#include <string>

#include "vnet/engine/compute/backend.hpp"

#include "stand_in/stand_in.hpp"
#include "support/scratch.hpp"

namespace vnet::test {

[[nodiscard]] inline std::unique_ptr<Backend> gpu() { return make_backend({BackendKind::cuda}); }

/// With so many inputs or samples, a product's sums are long enough to go to cuBLASLt.
inline constexpr std::size_t long_sum = 1030;

[[nodiscard]] inline std::string in_dtype(const std::string& config, const std::string& dtype) {
  return replaced(config, R"("epochs")", R"("dtype": ")" + dtype + R"(", "epochs")");
}

/// What goes before `vnet` in a line of shell, so that it uses the GPU that this process does.
[[nodiscard]] std::string on_this_gpu();

/// Only if the stand-in is loaded.
[[nodiscard]] stand_in::State& stand_in_state();

}  // namespace vnet::test
