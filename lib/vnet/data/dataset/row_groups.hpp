#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// The rows that share a split key, and so go to the same part.
struct RowGroup {
  double split_key;
  std::uint32_t rows;
  std::uint32_t stratum;  ///< This is the rarest stratum among its rows.
};

/// They are sorted by split key.
using RowGroups = std::vector<RowGroup>;

[[nodiscard]] RowGroups group_rows(const Splitting& splitting, const RowList& rows,
                                   std::span<const double> split_keys);
[[nodiscard]] double rows_in(const RowGroups& groups);

/// Takes about `wanted` rows out of the pool, and leaves at least `groups_to_leave` groups. A split
/// by time takes the first groups. Any other takes the first of each stratum, in proportion, and at
/// least one of each if it can. Gives nothing if the groups are too few.
[[nodiscard]] std::optional<SplitKeySet> take_groups(RowGroups& pool, double wanted,
                                                     std::size_t groups_to_leave, bool by_time);

}  // namespace vnet
