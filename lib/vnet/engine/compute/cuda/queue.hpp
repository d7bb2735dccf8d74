#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <map>
#include <span>
#include <variant>
#include <vector>

#include "vnet/engine/compute/cuda/kernels.hpp"
#include "vnet/engine/compute/cuda/products.hpp"
#include "vnet/engine/compute/cuda/runtime.hpp"

namespace vnet::cuda {

/// Sends work to the GPU several steps at a time, in convoys.
///
/// All that differs between steps, such as row numbers and the learning rate, travels as cargo,
/// which the kernels read from device memory. A convoy of the same operations as an earlier one is
/// therefore the same commands, and is replayed as one CUDA graph. Convoys use two bays in turn, so
/// one's cargo is loaded and copied while the other computes.
class Queue {
 public:
  using Command = std::variant<Kernel, Product>;

  /// What settles an operation's commands, as long as no memory is allocated.
  struct Signature {
    const void* identity;
    std::size_t samples;
    Precision precision;
    std::size_t cargo_bytes;

    auto operator<=>(const Signature&) const = default;
  };

  struct Cargo {
    std::byte* on_host;  ///< To be filled before the next call of `open`.
    const std::byte* on_device;
  };

  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  [[nodiscard]] Products& products() { return products_; }

  void begin_step();
  /// Starts an operation, whose commands then follow.
  Cargo open(const Signature& signature);
  void add(const Command& command) { commands_.push_back(command); }
  /// Keeps memory alive until the open operation has run.
  void hold(std::shared_ptr<const void> memory) { bay().held.push_back(std::move(memory)); }

  // These wait for all earlier work, and for their own.
  void copy(const void* from, void* to, std::size_t bytes);
  void clear(void* device, std::size_t bytes);
  /// For when operations may have been replaced by others at the same addresses.
  void forget_graphs();

 private:
  struct Bay {
    std::size_t capacity = 0;
    std::shared_ptr<std::byte> on_host, on_device;
    std::vector<std::shared_ptr<const void>> held;
    Owned<cudaEvent_t> copied = make_event();
    Owned<cudaEvent_t> finished = make_event();
    /// Null for a convoy that has been sent only once.
    std::map<std::vector<Signature>, Owned<cudaGraphExec_t>> graphs;
  };

  Bay& bay() { return bays_.at(turn_); }
  void issue_commands() const;
  void send();
  void finish();

  Owned<cudaStream_t> computing_ = make_stream();
  Owned<cudaStream_t> copying_ = make_stream();
  Products products_;
  std::array<Bay, 2> bays_;
  std::size_t turn_ = 0;

  // The convoy that is being loaded.
  std::vector<Signature> signatures_;
  std::vector<Command> commands_;
  std::size_t cargo_bytes_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace vnet::cuda
