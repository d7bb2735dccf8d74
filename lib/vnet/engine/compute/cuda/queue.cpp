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

}  // namespace

Queue::~Queue() {
  for (const auto& stream : {copying_, computing_})
    std::ignore = cudaStreamSynchronize(stream.get());
}

void Queue::begin_step() {
  if (steps_ >= steps_in_a_convoy || cargo_bytes_ >= full_cargo_bytes) send();
  ++steps_;
}

Queue::Cargo Queue::open(const Signature& signature) {
  const std::size_t bytes =
      (signature.cargo_bytes + cargo_alignment - 1) / cargo_alignment * cargo_alignment;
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
  const Cargo cargo{bay().on_host.get() + cargo_bytes_, bay().on_device.get() + cargo_bytes_};
  cargo_bytes_ += bytes;
  return cargo;
}

void Queue::issue_commands() const {
  for (const Command& command : commands_) {
    if (const auto* const product = std::get_if<Product>(&command)) {
      products_.launch(*product, computing_.get());
    } else {
      check(launch(std::get<Kernel>(command), computing_.get()));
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
  cargo_bytes_ = 0;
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
  finish();
}

void Queue::forget_graphs() {
  finish();
  for (Bay& each : bays_) each.graphs.clear();
}

}  // namespace vnet::cuda
