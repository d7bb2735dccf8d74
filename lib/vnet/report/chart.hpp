#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace vnet {

struct Point {
  double x, y;
};

struct Series {
  /// A `band` fills the outline that its points give, in the colour of the next series.
  enum class Style : std::uint8_t { line, marked_line, band, guide };

  std::string name;  ///< For the legend; none if empty.
  std::vector<Point> points;
  Style style = Style::line;
};

struct Chart {
  std::string x_label;
  std::string y_label;
  std::vector<Series> series{};
  bool unit_square = false;  ///< Both axes run from 0 to 1; else they fit the points.
  bool whole_x = false;      ///< Ticks only at whole numbers.
  bool x_is_date = false;
  std::vector<double> marked_x{};
};

/// Inline SVG with its legend, styled by the page's classes. Points that are not finite are
/// skipped.
[[nodiscard]] std::string draw(const Chart& chart);

}  // namespace vnet
