#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "vnet/core/error.hpp"

// CUDA's objects with owners, and its failures as Errors.
namespace vnet::cuda {

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// For what no setting of the user's explains.
[[nodiscard]] Error gpu_failure(std::string_view cause);
void check(cudaError_t status);

void require_gpu();
[[nodiscard]] std::size_t free_device_bytes();

[[nodiscard]] std::shared_ptr<std::byte> device_memory(std::size_t bytes);
/// Host memory that the GPU can copy from while the host goes on.
[[nodiscard]] std::shared_ptr<std::byte> pinned_memory(std::size_t bytes);

[[nodiscard]] Owned<cudaStream_t> make_stream();
[[nodiscard]] Owned<cudaEvent_t> make_event();
/// Records, and does not run, what `issue` puts on the stream.
[[nodiscard]] Owned<cudaGraphExec_t> capture(cudaStream_t stream,
                                             const std::function<void()>& issue);

}  // namespace vnet::cuda
