#pragma once

#include <vector>

#include "vnet/data/schema/rules.hpp"

// Tables that are a record over time, and whose model will meet later rows.
namespace vnet {

/// Whether its dates make the table a series. Either some keys each have a row for most dates, or
/// the rows follow the dates and the target depends on them.
[[nodiscard]] bool is_time_of_series(const Column& time, const RuleInput& input);

/// For each row, a hash of the features that tell apart the rows of one time, such as its shop.
[[nodiscard]] std::vector<std::uint64_t> series_keys(const Table& table, const Column& time);

}  // namespace vnet
