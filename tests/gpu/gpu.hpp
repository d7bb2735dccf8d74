#pragma once

#include <memory>
#include <string>

#include "vnet/engine/compute/backend.hpp"

#include "stand_in/stand_in.hpp"

namespace vnet::test {

[[nodiscard]] inline std::unique_ptr<Backend> gpu() { return make_backend({BackendKind::cuda}); }

/// What goes before `vnet` in a line of shell, so that it uses the GPU that this process does.
[[nodiscard]] std::string on_this_gpu();

/// Only if the stand-in is loaded.
[[nodiscard]] stand_in::State& stand_in_state();

}  // namespace vnet::test
