#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <mutex>

// A stand-in for a GPU: the parts of CUDA and cuBLASLt that vnet calls, on the host. It checks the
// back end's arithmetic, layouts and order of work. It says nothing about races between threads,
// about speed, or about whether NVIDIA's libraries accept the calls.
namespace vnet::stand_in {

struct State {
  std::size_t plain_launches = 0;
  std::size_t graph_launches = 0;
  std::size_t replayed_launches = 0;  ///< These are the kernels and products within those graphs.
  std::size_t library_products = 0;   ///< A product in a graph counts once.
  std::size_t handles = 0;
  std::size_t allocations = 0;
  std::size_t stream_waits = 0;
  std::size_t copied_bytes = 0;
  std::size_t allocated_bytes = 0;  ///< Now.

  // What the stand-in pretends to be.
  std::size_t memory_bytes = std::size_t{1} << 30;  ///< 0 for no GPU at all.
  bool has_bfloat16 = true;
  bool has_library = true;        ///< Else cuBLASLt fails whatever it is asked.
  bool is_lost = false;           ///< Graphs then fail.
  bool refuses_products = false;  ///< Even those for which it has offered an algorithm.
};

/// Members of an ensemble call from several threads, so every call that has state takes this lock.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

/// Work runs only when something waits for it, which is as late as CUDA allows. A missing wait, or
/// memory that is reused too early, then gives a wrong result.
void enqueue(cudaStream_t stream, std::function<void()> work);

}  // namespace vnet::stand_in

/// Tests read and change it.
extern "C" [[gnu::visibility("default")]] vnet::stand_in::State* vnet_stand_in_state();
