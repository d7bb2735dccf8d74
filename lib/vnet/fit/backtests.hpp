#pragma once

#include <optional>

#include "vnet/fit/search/search.hpp"

namespace vnet {

/// Trains on the rows before each of a series' last three sixths, and predicts that sixth. A model
/// with a past trains once, and forecasts the last quarter one horizon at a time. Gives nothing if
/// it was interrupted.
[[nodiscard]] std::optional<Backtests> run_backtests(const Prepared& prepared,
                                                     const SearchJob& job);

}  // namespace vnet
