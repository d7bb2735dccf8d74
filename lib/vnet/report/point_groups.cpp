#include "vnet/report/point_groups.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "vnet/data/table/statistics.hpp"

namespace vnet {

PointGroup group_of(std::span<const Point> points) {
  std::vector<double> xs, ys;
  for (const auto& [x, y] : points) {
    xs.push_back(x);
    ys.push_back(y);
  }
  return {{standard_scaling(xs).center, standard_scaling(ys).center},
          quantile(ys, 0.1),
          quantile(ys, 0.9),
          points.size()};
}

std::vector<PointGroup> groups_along_x(std::vector<Point> points, std::size_t most) {
  std::erase_if(points, [](const Point& point) { return !std::isfinite(point.x + point.y); });
  std::ranges::stable_sort(points, {}, &Point::x);
  const std::size_t count = points.size();
  most = std::min(most, count / fewest_rows_in_a_mark);
  std::vector<PointGroup> groups;
  for (std::size_t part = 1, first = 0; part <= most; ++part) {
    std::size_t end = std::max(part * count / most, first);
    while (end < count && points[end].x == points[end - 1].x) ++end;
    if (count - end < fewest_rows_in_a_mark) end = count;
    if (end - first < fewest_rows_in_a_mark) continue;
    groups.push_back(group_of(std::span(points).subspan(first, end - first)));
    first = end;
  }
  return groups;
}

Series line_of_means(std::span<const PointGroup> groups) {
  Series line{"", {}, Series::Style::marked_line};
  for (const PointGroup& group : groups) line.points.push_back(group.mean);
  return line;
}

Series band_around(std::span<const PointGroup> groups) {
  Series band{"", {}, Series::Style::band};
  for (const PointGroup& group : groups) band.points.push_back({group.mean.x, group.low});
  for (const PointGroup& group : std::views::reverse(groups))
    band.points.push_back({group.mean.x, group.high});
  return band;
}

}  // namespace vnet
