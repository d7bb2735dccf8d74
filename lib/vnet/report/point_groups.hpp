#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "vnet/report/chart.hpp"

// A report is passed around, so no mark in it stands for one row. Charts are drawn from groups.
namespace vnet {

inline constexpr std::size_t fewest_rows_in_a_mark = 5;

/// Some rows' points, summed up.
struct PointGroup {
  Point mean;
  double low, high;  ///< The middle 80% of the `y` lie between these.
  std::size_t rows;
};

/// The points must not be empty.
[[nodiscard]] PointGroup group_of(std::span<const Point> points);

/// Cuts the finite points into at most `most` runs of rising `x`. Equal values of `x` are never
/// parted, and each run has enough rows for a mark, so there may be none.
[[nodiscard]] std::vector<PointGroup> groups_along_x(std::vector<Point> points, std::size_t most);

/// The line through the groups' means, and the band between their ends.
[[nodiscard]] Series line_of_means(std::span<const PointGroup> groups);
[[nodiscard]] Series band_around(std::span<const PointGroup> groups);

}  // namespace vnet
