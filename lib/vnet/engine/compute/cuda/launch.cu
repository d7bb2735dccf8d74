// The only file that nvcc compiles: it puts each kernel on a grid.

#include <type_traits>

#include "vnet/engine/compute/cuda/kernels.hpp"

namespace vnet::cuda {
namespace {

// Few enough that a batch of 32 samples, a warp each, still spreads over several processors.
constexpr unsigned block_threads = 128;

template <class Work>
constexpr bool is_per_warp = std::is_base_of_v<PerWarp, Work>;

template <class Work>
__global__ void run(const Work work, const std::size_t threads) {
  const std::size_t thread = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  if (thread >= threads) return;  // whole warps leave together where it matters
  if constexpr (is_per_warp<Work>) {
    work(thread / Warp::lanes);
  } else {
    work(thread % work.rows, thread / work.rows);
  }
}

template <class Work>
void start(const Work& work, cudaStream_t stream) {
  std::size_t threads = 0;
  if constexpr (is_per_warp<Work>) {
    threads = work.items * Warp::lanes;
  } else {
    threads = work.rows * work.columns;
  }
  const auto blocks = static_cast<unsigned>((threads + block_threads - 1) / block_threads);
  run<<<blocks, block_threads, 0, stream>>>(work, threads);
}

}  // namespace

cudaError_t launch(const Kernel& kernel, cudaStream_t stream) {
  std::visit([stream](const auto& work) { start(work, stream); }, kernel);
  return cudaGetLastError();
}

}  // namespace vnet::cuda
