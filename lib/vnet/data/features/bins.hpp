#pragma once

#include <cstddef>
#include <span>
#include <vector>

// The bins of an embedded number, given by their edges in rising order.
namespace vnet {

/// The edges of at most `bins` bins, all of them values that occur. Empty for fewer than three
/// different values, between which a plain input is linear enough.
[[nodiscard]] std::vector<double> fit_edges(std::span<const double> all, std::size_t bins);

/// The index of the value's bin plus its share of that bin. It stops at the outer edges.
[[nodiscard]] double position_among(std::span<const double> edges, double value);

/// The same for each of the values, in place, and several times as fast.
void to_positions_among(std::span<const double> edges, std::span<double> values);

}  // namespace vnet
