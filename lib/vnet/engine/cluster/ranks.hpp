#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "vnet/core/share.hpp"

namespace vnet {

/// The processes that share a run. Every rank must make the same calls in the same order.
/// This class itself is a process on its own.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] virtual std::size_t rank() const { return 0; }
  [[nodiscard]] virtual std::size_t size() const { return 1; }
  /// How many of them run on this machine.
  [[nodiscard]] virtual std::size_t neighbours() const { return 1; }

  /// Every rank's bytes, in the order of the ranks.
  [[nodiscard]] virtual std::vector<std::string> gather(std::string_view bytes) {
    return {std::string(bytes)};
  }
  /// Starts to replace `values` by their sum over the ranks, which `finish_sums` waits for.
  virtual void begin_sum(std::span<float> /*values*/) {}
  virtual void finish_sums() {}
  /// Ends all ranks at once, whatever they are doing. Only one rank need call it.
  virtual void abort(int /*exit_code*/) {}

  /// The one that prints and writes files.
  [[nodiscard]] bool leads() const { return rank() == 0; }
  [[nodiscard]] Share share() const { return {rank(), size()}; }

  /// Every rank's values, in the order of the ranks.
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  [[nodiscard]] std::vector<std::vector<Value>> gather_values(std::span<const Value> own) {
    std::vector<std::vector<Value>> all;
    for (const std::string& bytes :
         gather({reinterpret_cast<const char*>(own.data()), own.size_bytes()})) {
      std::vector<Value>& values = all.emplace_back(bytes.size() / sizeof(Value));
      if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    }
    return all;
  }

  /// The same, one after another.
  template <class Value>
  [[nodiscard]] std::vector<Value> concatenate(std::span<const Value> own) {
    std::vector<Value> all;
    for (const std::vector<Value>& values : gather_values(own))
      all.insert(all.end(), values.begin(), values.end());
    return all;
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> each(const Value& own) {
    return concatenate(std::span(&own, 1));
  }
  [[nodiscard]] bool any(bool own);
  /// Adds in the order of the ranks, so that all get the same bytes.
  void sum(std::span<double> values);
};

/// For work that this process does alone.
[[nodiscard]] Ranks& alone();

/// Whether a launcher started this process beside a first one, for work that needs only that one.
[[nodiscard]] bool is_a_later_rank();

/// The ranks that mpirun or Slurm started. MPI is loaded only if there are several, and VNET_MPI is
/// not `off`.
[[nodiscard]] std::unique_ptr<Ranks> join_ranks();

}  // namespace vnet
