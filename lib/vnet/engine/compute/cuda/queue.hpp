#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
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
///
/// Commands run in waves, and the kernels of one type in a wave share a launch. An operation's
/// commands go into successive waves, starting from the last `fence`.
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

  /// The memory is zeroed. It is freed once it has no owner and no command can still use it.
  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes);

  void begin_step();
  /// Makes later operations wait for all earlier ones.
  void fence() { first_wave_ = end_wave_; }
  /// Starts an operation, whose commands then follow.
  Cargo open(const Signature& signature);
  void add(const Command& command);
  /// Lets the next command run in the same wave as the last one.
  void stay_in_wave() { --next_wave_; }
  /// Keeps memory alive until the open operation has run.
  void hold(std::shared_ptr<const void> memory) { bay().held.push_back(std::move(memory)); }

  /// Waits for all earlier work, and for the copy.
  void copy(const void* from, void* to, std::size_t bytes);
  void clear(void* device, std::size_t bytes);
  /// Call it when operations may have been replaced by others at the same addresses.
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
  std::vector<std::shared_ptr<std::byte>> slabs_;
  std::shared_ptr<std::byte> open_slab_;
  std::size_t open_slab_used_ = 0;
  std::array<Bay, 2> bays_;
  std::size_t turn_ = 0;

  // The convoy that is being loaded.
  std::vector<Signature> signatures_;
  std::vector<std::pair<std::size_t, Command>> commands_;  // Each is paired with its wave.
  std::size_t first_wave_ = 0, next_wave_ = 0, end_wave_ = 0;
  std::size_t cargo_bytes_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace vnet::cuda
