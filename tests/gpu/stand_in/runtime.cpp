// Memory, streams, events, graphs and kernel launches.

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "vnet/engine/compute/cuda/kernels.hpp"

#include "stand_in.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*): the names are CUDA's

using Work = std::function<void()>;

struct CUgraph_st {
  std::vector<Work> work;
};

struct CUgraphExec_st {
  std::shared_ptr<const CUgraph_st> graph;
};

struct CUstream_st {
  std::deque<Work> waiting;
  std::size_t done = 0;
  std::unique_ptr<CUgraph_st> captured;

  [[nodiscard]] std::size_t end() const { return done + waiting.size(); }

  void run_until(std::size_t position) {
    for (; done < position; ++done, waiting.pop_front()) waiting.front()();
  }
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::size_t position = 0;

  void wait() const {
    if (stream != nullptr) stream->run_until(position);
  }
};

namespace {

struct Device {
  vnet::stand_in::State state;
  std::set<cudaStream_t> streams;
  std::map<void*, std::vector<std::byte>> memory;
  std::recursive_mutex mutex;

  void* allocate(std::size_t bytes) {
    std::vector block(bytes, std::byte{0xff});  // NaNs, which give away what was never written
    void* const start = block.data();
    memory[start] = std::move(block);
    return start;
  }

  std::size_t release(void* start) {
    for (cudaStream_t stream : streams) stream->run_until(stream->end());
    return memory.extract(start).mapped().size();
  }
};

Device& device() {
  static Device one;
  return one;
}

// vnet captures in the mode that restricts only the capturing thread.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
thread_local bool is_capturing = false;

// It runs backwards, since a GPU promises no order.
template <class Body>
void run_on_host(const Body& body) {
  if constexpr (std::is_base_of_v<vnet::cuda::PerWarp, Body>) {
    for (std::size_t item = body.items; item-- > 0;) body(item);
  } else {
    for (std::size_t i = body.rows * body.columns; i-- > 0;) {
      const std::size_t row = i % body.rows;
      const std::size_t column = i / body.rows;
      if constexpr (std::is_base_of_v<vnet::cuda::PerProduct, Body>) {
        float sum = 0;
        for (std::size_t k = 0; k < body.terms; ++k)
          sum += body.left(row, k) * body.right(column, k);
        body(row, column, sum);
      } else {
        body(row, column);
      }
    }
  }
}

}  // namespace

using vnet::stand_in::lock;

std::unique_lock<std::recursive_mutex> vnet::stand_in::lock() {
  return std::unique_lock(device().mutex);
}

vnet::stand_in::State* vnet_stand_in_state() { return &device().state; }

void vnet::stand_in::enqueue(cudaStream_t stream, Work work) {
  const auto held = lock();
  if (stream->captured) return stream->captured->work.push_back(std::move(work));
  ++device().state.plain_launches;
  stream->waiting.push_back(std::move(work));
}

cudaError_t vnet::cuda::launch(std::span<const Kernel> kernels, cudaStream_t stream) {
  if (kernels.size() > most_in_a_launch) return cudaErrorInvalidValue;
  stand_in::enqueue(stream, [reversed = std::vector(kernels.rbegin(), kernels.rend())] {
    for (const Kernel& kernel : reversed)
      std::visit([](const auto& body) { run_on_host(body); }, kernel);
  });
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorNoDevice ? "no CUDA-capable device is detected"
                                    : "the stand-in refused a call";
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device().state.memory_bytes > 0 ? 1 : 0;
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const auto held = lock();
  *total = device().state.memory_bytes;
  *free = *total - device().state.allocated_bytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** start, std::size_t bytes) {
  const auto held = lock();
  vnet::stand_in::State& state = device().state;
  if (is_capturing) return cudaErrorStreamCaptureUnsupported;
  if (state.allocated_bytes + bytes > state.memory_bytes) return cudaErrorMemoryAllocation;
  ++state.allocations;
  state.allocated_bytes += bytes;
  *start = device().allocate(bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* start) {
  const auto held = lock();
  device().state.allocated_bytes -= device().release(start);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** start, std::size_t bytes) {
  const auto held = lock();
  *start = device().allocate(bytes);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* start) {
  const auto held = lock();
  device().release(start);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  const auto held = lock();
  device().state.copied_bytes += bytes;
  stream->waiting.emplace_back([=] { std::memcpy(to, from, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* start, int value, std::size_t bytes, cudaStream_t stream) {
  const auto held = lock();
  stream->waiting.emplace_back([=] { std::memset(start, value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const auto held = lock();
  device().streams.insert(*stream = new CUstream_st);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto held = lock();
  device().streams.erase(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto held = lock();
  if (stream->captured) return cudaErrorStreamCaptureUnsupported;
  ++device().state.stream_waits;
  stream->run_until(stream->end());
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const auto held = lock();
  stream->waiting.emplace_back([as_now = *event] { as_now.wait(); });
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto held = lock();
  *event = {stream, stream->end()};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const auto held = lock();
  event->wait();
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  stream->captured = std::make_unique<CUgraph_st>();
  is_capturing = true;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = stream->captured.release();
  is_capturing = false;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *runnable = new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)};
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  delete runnable;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  const auto held = lock();
  ++device().state.graph_launches;
  device().state.replayed_launches += runnable->graph->work.size();
  stream->waiting.emplace_back([graph = runnable->graph] {
    for (const Work& work : graph->work) work();
  });
  return device().state.is_lost ? cudaErrorLaunchFailure : cudaSuccess;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-*)
