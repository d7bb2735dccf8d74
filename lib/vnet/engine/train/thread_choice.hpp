#pragma once

#include <cstddef>
#include <cstdint>

namespace vnet {

/// Finds out by the clock how many threads make a step quickest. Sharing a small step can cost more
/// than it gains, by an amount that depends on the cores and on what else they do. The results do
/// not depend on the count, so it may change at any time.
class ThreadChoice {
 public:
  /// `multiply_adds` are those of a step's forward pass.
  ThreadChoice(std::size_t most, std::size_t multiply_adds);

  [[nodiscard]] std::size_t current() const { return trial_ > 0 ? trial_ : best_; }
  /// Of steps that ran on the current count.
  void record(std::uint64_t steps, double seconds);

 private:
  void end_window(double seconds_per_step);

  std::size_t most_;
  bool measures_;
  std::size_t best_;
  std::size_t trial_ = 0;
  bool tries_more_ = false;
  double best_seconds_ = 0;  // of a step, in the last window
  std::size_t rest_ = 1;     // windows between two trials
  std::size_t windows_left_ = 2;
  bool is_warm_ = false;
  std::uint64_t steps_ = 0;
  double seconds_ = 0;
};

}  // namespace vnet
