#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "vnet/dataset/split.hpp"
#include "vnet/dataset/split_rule.hpp"
#include "vnet/table/table.hpp"

namespace vnet {

/// The rows of one place, which go to the same side.
struct Lot {
  double place;
  std::uint32_t rows;
  std::uint32_t stratum;  ///< The rarest of its rows'.
};

/// In the order of their places.
using Lots = std::vector<Lot>;

[[nodiscard]] Lots make_lots(const Splitting& splitting, const RowList& rows,
                             std::span<const double> places);
[[nodiscard]] double rows_in(const Lots& lots);

/// Takes about `wanted` rows out of the pool, and leaves at least `lots_to_leave` lots. A split by
/// time takes the first lots. Any other takes the first of each stratum, in proportion, and at
/// least one of each if it can. Gives nothing if the lots are too few.
[[nodiscard]] std::optional<Hold> take_lots(Lots& pool, double wanted, std::size_t lots_to_leave,
                                            bool by_time);

}  // namespace vnet
