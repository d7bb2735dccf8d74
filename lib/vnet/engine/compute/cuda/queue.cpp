#include "vnet/engine/compute/cuda/queue.hpp"

#include <algorithm>
#include <tuple>

namespace vnet::cuda {
namespace {

// Shares the few microseconds that a launch costs between the steps of the smallest networks.
constexpr std::size_t steps_in_a_convoy = 16;
// Rows that travel as cargo go in chunks of about this size.
constexpr std::size_t full_cargo_bytes = std::size_t{16} << 20;
constexpr std::size_t smallest_bay_bytes = std::size_t{256} << 10;
constexpr std::size_t cargo_alignment = 16;
// A run repeats a handful of convoys. This only bounds one that does not.
constexpr std::size_t most_graphs = 256;
// Small buffers share slabs, because each cudaFree waits for the whole GPU.
constexpr std::size_t slab_bytes = std::size_t{4} << 20;
// cuBLASLt expects this of its operands and its workspace.
constexpr std::size_t buffer_alignment = 256;

constexpr std::size_t rounded_up(std::size_t bytes, std::size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

}  // namespace

Queue::~Queue() {
  for (const auto& stream : {copying_, computing_})
    std::ignore = cudaStreamSynchronize(stream.get());
}

std::shared_ptr<std::byte> Queue::allocate(std::size_t bytes) {
  const auto new_slab = [this](std::size_t size) {
    const std::shared_ptr<std::byte>& slab = slabs_.emplace_back(device_memory(size));
    check(cudaMemsetAsync(slab.get(), 0, size, computing_.get()));
    return slab;
  };
  if (bytes > slab_bytes / 2) return new_slab(bytes);
  if (!open_slab_ || open_slab_used_ + bytes >= slab_bytes) {
    open_slab_ = new_slab(slab_bytes);
    open_slab_used_ = 0;
  }
  std::byte* const start = open_slab_.get() + open_slab_used_;
  open_slab_used_ += rounded_up(bytes, buffer_alignment);
  return {open_slab_, start};
}

void Queue::begin_step() {
  if (steps_ >= steps_in_a_convoy || cargo_bytes_ >= full_cargo_bytes) send();
  ++steps_;
}

Queue::Cargo Queue::open(const Signature& signature) {
  const std::size_t bytes = rounded_up(signature.cargo_bytes, cargo_alignment);
  if (const std::size_t needed = cargo_bytes_ + bytes; needed > bay().capacity) {
    forget_graphs();
    const std::size_t capacity = std::max(needed + needed / 2, smallest_bay_bytes);
    for (Bay& each : bays_) {
      each.on_host = pinned_memory(capacity);
      each.on_device = device_memory(capacity);
      each.capacity = capacity;
    }
  }
  signatures_.push_back(signature);
  next_wave_ = first_wave_;
  const Cargo cargo{bay().on_host.get() + cargo_bytes_, bay().on_device.get() + cargo_bytes_};
  cargo_bytes_ += bytes;
  return cargo;
}

void Queue::add(const Command& command) {
  commands_.emplace_back(next_wave_++, command);
  end_wave_ = std::max(end_wave_, next_wave_);
}

void Queue::issue_commands() const {
  struct Wave {
    std::vector<const Product*> products;
    std::map<std::size_t, std::vector<Kernel>> kernels_by_type;
  };
  std::vector<Wave> waves(end_wave_);
  for (const auto& [wave, command] : commands_) {
    if (const auto* const kernel = std::get_if<Kernel>(&command)) {
      waves[wave].kernels_by_type[kernel->index()].push_back(*kernel);
    } else {
      waves[wave].products.push_back(&std::get<Product>(command));
    }
  }
  for (const Wave& wave : waves) {
    for (const Product* const product : wave.products) launch(*product, computing_.get());
    for (const auto& [type, kernels] : wave.kernels_by_type) {
      for (std::size_t first = 0; first < kernels.size(); first += most_in_a_launch) {
        const std::size_t count = std::min(most_in_a_launch, kernels.size() - first);
        check(launch(std::span(kernels).subspan(first, count), computing_.get()));
      }
    }
  }
}

void Queue::send() {
  steps_ = 0;
  if (signatures_.empty()) return;
  Bay& loaded = bay();
  if (cargo_bytes_ > 0) {
    check(cudaMemcpyAsync(loaded.on_device.get(), loaded.on_host.get(), cargo_bytes_,
                          cudaMemcpyDefault, copying_.get()));
    check(cudaEventRecord(loaded.copied.get(), copying_.get()));
    check(cudaStreamWaitEvent(computing_.get(), loaded.copied.get(), 0));
  }
  if (loaded.graphs.size() == most_graphs) loaded.graphs.clear();
  // The first time is plain, which also lets cuBLASLt do outside a capture what it does only once.
  if (const auto [entry, is_new] = loaded.graphs.try_emplace(signatures_); is_new) {
    issue_commands();
  } else {
    if (!entry->second) entry->second = capture(computing_.get(), [this] { issue_commands(); });
    check(cudaGraphLaunch(entry->second.get(), computing_.get()));
  }
  check(cudaEventRecord(loaded.finished.get(), computing_.get()));

  signatures_.clear();
  commands_.clear();
  first_wave_ = end_wave_ = cargo_bytes_ = 0;
  turn_ = 1 - turn_;
  check(cudaEventSynchronize(bay().finished.get()));
  bay().held.clear();
}

void Queue::finish() {
  send();
  check(cudaStreamSynchronize(computing_.get()));
}

void Queue::copy(const void* from, void* to, std::size_t bytes) {
  send();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, computing_.get()));
  finish();
}

void Queue::clear(void* device, std::size_t bytes) {
  send();
  check(cudaMemsetAsync(device, 0, bytes, computing_.get()));
}

void Queue::forget_graphs() {
  finish();
  std::erase_if(slabs_, [](const auto& slab) { return slab.use_count() == 1; });
  for (Bay& each : bays_) each.graphs.clear();
}

}  // namespace vnet::cuda
