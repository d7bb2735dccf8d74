#pragma once

#include <memory>
#include <optional>

#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/compute/cpu/kernels.hpp"

namespace vnet::cpu {

/// The widest kernels that the CPU and the variable VNET_SIMD allow, if there are any.
[[nodiscard]] std::optional<Kernels> chosen_kernels();

[[nodiscard]] std::unique_ptr<Backend> make_backend(Kernels kernels, std::size_t threads);

}  // namespace vnet::cpu
