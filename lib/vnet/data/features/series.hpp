#pragma once

#include <vector>

#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

// Tables that are a record over time, and whose model will meet later rows.

/// The feature column of dates that makes the table a series, or null. Either some keys each have a
/// row for most dates, or the rows follow the dates and the target depends on them.
[[nodiscard]] const Column* find_series_time(const Table& table, const Targets& targets,
                                             const Truth& truth);

/// For each row, a hash of the features that tell apart the rows of one time, such as its shop.
[[nodiscard]] std::vector<std::uint64_t> series_keys(const Table& table, const Column& time);

}  // namespace vnet
