#include "vnet/engine/compute/cuda/runtime.hpp"

#include <fmt/format.h>

#include <new>

namespace vnet::cuda {
namespace {

Error device_is_full(const std::string& detail) {
  return {Failure::resources, "the GPU has too little memory" + detail,
          "use smaller layers or batches, end other programs on the GPU, or use --backend cpu"};
}

}  // namespace

Error gpu_failure(std::string_view cause) {
  return {Failure::resources, fmt::format("the GPU failed: {}", cause),
          "check it with nvidia-smi, or use --backend cpu; --resume goes on from a checkpoint"};
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  throw status == cudaErrorMemoryAllocation ? device_is_full("")
                                            : gpu_failure(cudaGetErrorString(status));
}

void require_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return;
  throw Error(Failure::resources,
              fmt::format("there is no usable NVIDIA GPU for the cuda back end: {}",
                          cudaGetErrorString(status)),
              fmt::format("check CUDA_VISIBLE_DEVICES and that nvidia-smi shows CUDA {} or later, "
                          "or use --backend cpu",
                          CUDART_VERSION / 1000));
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

std::shared_ptr<std::byte> device_memory(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    std::ignore = cudaGetLastError();  // so that a later launch is not blamed for it
    throw device_is_full(fmt::format(": the run needs another {:.1f} MB, and {:.1f} MB are free",
                                     static_cast<double>(bytes) / 1e6,
                                     static_cast<double>(free_device_bytes()) / 1e6));
  }
  check(status);
  return {static_cast<std::byte*>(memory), cudaFree};
}

std::shared_ptr<std::byte> pinned_memory(std::size_t bytes) {
  void* memory = nullptr;
  if (cudaMallocHost(&memory, bytes) != cudaSuccess) throw std::bad_alloc();
  return {static_cast<std::byte*>(memory), cudaFreeHost};
}

Owned<cudaStream_t> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

Owned<cudaEvent_t> make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return {event, cudaEventDestroy};
}

Owned<cudaGraphExec_t> capture(cudaStream_t stream, const std::function<void()>& issue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  issue();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  const Owned<cudaGraph_t> recorded(graph, cudaGraphDestroy);
  cudaGraphExec_t runnable = nullptr;
  check(cudaGraphInstantiate(&runnable, graph, 0));
  return {runnable, cudaGraphExecDestroy};
}

}  // namespace vnet::cuda
