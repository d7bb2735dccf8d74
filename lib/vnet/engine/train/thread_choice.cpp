#include "vnet/engine/train/thread_choice.hpp"

#include <algorithm>
#include <utility>

namespace vnet {
namespace {

// From here on a step takes milliseconds, beside which sharing it costs nothing.
constexpr std::size_t always_worth_sharing = 100'000'000;
constexpr double window_seconds = 0.004;
constexpr std::size_t longest_rest = 128;

}  // namespace

ThreadChoice::ThreadChoice(std::size_t most, std::size_t multiply_adds)
    : most_(most), measures_(most > 1 && multiply_adds < always_worth_sharing), best_(most) {}

void ThreadChoice::record(std::uint64_t steps, double seconds) {
  // The first steps after a change move the weights between the cores' caches.
  if (!measures_ || !std::exchange(is_warm_, true)) return;
  steps_ += steps;
  seconds_ += seconds;
  if (seconds_ >= window_seconds)
    end_window(std::exchange(seconds_, 0) / static_cast<double>(std::exchange(steps_, 0)));
}

void ThreadChoice::end_window(double seconds_per_step) {
  if (trial_ > 0) {
    // A change is soon put to the test again, in case a hiccup caused it.
    const bool is_quicker = seconds_per_step < best_seconds_;
    if (is_quicker) best_ = trial_;
    if (!is_quicker) tries_more_ = !tries_more_;
    windows_left_ = rest_ = is_quicker ? 2 : std::min(4 * rest_, longest_rest);
    trial_ = 0;
    is_warm_ = false;
  } else if (--windows_left_ == 0) {
    best_seconds_ = seconds_per_step;
    tries_more_ = best_ == 1 || (tries_more_ && best_ < most_);
    trial_ = tries_more_ ? std::min(2 * best_, most_) : best_ / 2;
    is_warm_ = false;
  }
}

}  // namespace vnet
