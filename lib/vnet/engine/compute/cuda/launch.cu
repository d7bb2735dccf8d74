// The only file that nvcc compiles: it puts each shape of kernel on a grid.

#include <array>
#include <type_traits>

#include "vnet/engine/compute/cuda/kernels.hpp"
#include "vnet/engine/compute/cuda/kernels/tile.hpp"

namespace vnet::cuda {
namespace {

// These are few enough that a batch of 32 samples, a warp each, spreads over several processors.
constexpr unsigned plain_threads = 128;

template <class Work>
constexpr unsigned block_threads =
    std::is_base_of_v<PerProduct, Work> ? tile::threads : plain_threads;

// A large matrix would spend its time on starting blocks, and on finding each element's column.
VNET_ON_DEVICE constexpr std::size_t elements_for_a_thread(const PerElement& work) {
  return work.rows * work.columns >= std::size_t{1} << 22 ? 8 : 1;
}

std::size_t blocks_for(const PerElement& work) {
  return tile::pieces(work.rows * work.columns, plain_threads * elements_for_a_thread(work));
}
std::size_t blocks_for(const PerWarp& work) {
  return tile::pieces(work.items * Warp::lanes, plain_threads);
}
std::size_t blocks_for(const PerProduct& work) { return tile::count_in(work); }

// Kernels that share a launch each have a run of its blocks.
template <class Work>
struct Grid {
  std::array<unsigned, most_in_a_launch + 1> first_blocks;
  std::array<Work, most_in_a_launch> works;
};

template <class Work>
__global__ void __launch_bounds__(block_threads<Work>, 2)
    run(const __grid_constant__ Grid<Work> grid) {
  unsigned own = 0;
  while (blockIdx.x >= grid.first_blocks[own + 1]) ++own;
  const Work& work = grid.works[own];
  const std::size_t block = blockIdx.x - grid.first_blocks[own];
  if constexpr (std::is_base_of_v<PerProduct, Work>) {
    __shared__ tile::SharedMemory shared;
    tile::run(work, block, threadIdx.x, shared, [] { __syncthreads(); });
  } else if constexpr (std::is_base_of_v<PerWarp, Work>) {
    const std::size_t item = (block * plain_threads + threadIdx.x) / Warp::lanes;
    if (item < work.items) work(item);
  } else if (work.rows > 0) {
    const std::size_t elements = elements_for_a_thread(work);
    const std::size_t first = block * plain_threads * elements + threadIdx.x;
    std::size_t row = first % work.rows;
    std::size_t column = first / work.rows;
    for (std::size_t i = 0; i < elements && column < work.columns; ++i) {
      work(row, column);
      if ((row += plain_threads) < work.rows) continue;
      column += row / work.rows;
      row %= work.rows;
    }
  }
}

template <class Work>
void start(std::span<const Kernel> kernels, cudaStream_t stream) {
  Grid<Work> grid{};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    grid.works[i] = std::get<Work>(kernels[i]);
    grid.first_blocks[i + 1] =
        grid.first_blocks[i] + static_cast<unsigned>(blocks_for(grid.works[i]));
  }
  run<<<grid.first_blocks[kernels.size()], block_threads<Work>, 0, stream>>>(grid);
}

}  // namespace

cudaError_t launch(std::span<const Kernel> kernels, cudaStream_t stream) {
  std::visit([&]<class Work>(const Work&) { start<Work>(kernels, stream); }, kernels.front());
  return cudaGetLastError();
}

}  // namespace vnet::cuda
