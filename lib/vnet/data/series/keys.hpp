#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vnet/data/table/table.hpp"

namespace vnet {

/// Columns whose values tell apart the rows of one time, such as a shop and a product.
struct FoundKeys {
  std::vector<const Column*> columns;
  std::size_t series;
  double density;  ///< The share of the times within its life for which a series has a row.
};

/// Whether a column's values can name series: categories, whole numbers or times of day.
[[nodiscard]] bool can_be_key(const Column& column);

/// Finds the fewest of the `candidates` that leave one row for each series and time, where series
/// may start and end at any time. A table of events has none, and one of a single series needs
/// none.
[[nodiscard]] std::optional<FoundKeys> find_keys(std::span<const Column* const> candidates,
                                                 std::span<const double> times);

}  // namespace vnet
