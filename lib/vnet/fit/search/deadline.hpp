#pragma once

#include <cmath>

#include "vnet/core/stopwatch.hpp"

namespace vnet {

/// Against the clock, a model depends on the machine, but its spec repeats it anywhere.
struct Deadline {
  Stopwatch clock;  ///< Since the budget began.
  double seconds = HUGE_VAL;

  [[nodiscard]] bool is_set() const { return std::isfinite(seconds); }
  [[nodiscard]] double left() const { return seconds - clock.seconds(); }
};

}  // namespace vnet
