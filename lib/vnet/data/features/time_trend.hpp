#pragma once

#include <span>

namespace vnet {

/// How much a series rises in a unit of time, or 0 unless each stretch of its past would have
/// foretold the rise in the next one. `times` are in any order, with NaN for none.
[[nodiscard]] double time_trend(std::span<const double> times, std::span<const double> values,
                                bool are_dates);

}  // namespace vnet
