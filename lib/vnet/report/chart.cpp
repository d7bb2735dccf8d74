#include "vnet/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vnet/core/text.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/report/markup.hpp"

namespace vnet {
namespace {

// The plot area within a 400 x 280 view box.
constexpr double left = 68;
constexpr double right = 384;
constexpr double top = 10;
constexpr double bottom = 236;
constexpr std::size_t colours = 6;

bool is_finite(const Point& point) { return std::isfinite(point.x) && std::isfinite(point.y); }

class Axis {
 public:
  Axis(const Chart& chart, double Point::* coordinate, double from, double to)
      : from_(from), to_(to) {
    if (!chart.unit_square) fit(chart, coordinate);
    // Ticks at 1, 2 or 5 times a power of ten, about five of them.
    const double rough = (high_ - low_) / 5;
    const double power = std::pow(10.0, std::floor(std::log10(rough)));
    step_ = power * (rough > 5 * power       ? 10
                     : rough > 2.001 * power ? 5
                     : rough > 1.001 * power ? 2
                                             : 1);
    if ((chart.whole_x || chart.x_is_date) && coordinate == &Point::x) {
      step_ = std::max(step_, 1.0);
      return;
    }
    low_ = std::floor(low_ / step_) * step_;
    high_ = std::ceil(high_ / step_) * step_;
  }

  [[nodiscard]] double pixel(double value) const {
    return from_ + (value - low_) / (high_ - low_) * (to_ - from_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    const double first = std::ceil(low_ / step_ - 1e-6);
    for (int i = 0; i < 12 && (first + i) * step_ <= high_ + step_ * 1e-6; ++i)
      values.push_back((first + i) * step_ + 0.0);
    return values;
  }

  // Dates are long, so three have room. They are whole days, or else hours or minutes.
  [[nodiscard]] std::vector<double> date_ticks() const {
    const double days = high_ - low_;
    const double in_a_day = days > 8 ? 1 : days > 0.5 ? 24 : 24 * 60;
    std::vector<double> values;
    for (const double share : {0.12, 0.5, 0.88})
      values.push_back(std::round((low_ + share * days) * in_a_day) / in_a_day);
    return values;
  }

  [[nodiscard]] std::string label(double tick) const {
    const double unit = step_ >= 1e9 ? 1e9 : step_ >= 1e6 ? 1e6 : step_ >= 1e3 ? 1e3 : 1;
    if (tick == 0 || unit == 1 || step_ >= 1e12) return fmt::format("{:.5g}", tick);
    return fmt::format("{:.5g}{}", tick / unit, unit == 1e9 ? "G" : unit == 1e6 ? "M" : "k");
  }

 private:
  void fit(const Chart& chart, double Point::* coordinate) {
    std::vector<double> values;
    for (const Series& series : chart.series) {
      for (const Point& point : series.points) {
        if (is_finite(point)) values.push_back(point.*coordinate);
      }
    }
    if (values.empty()) return;
    low_ = std::ranges::min(values);
    high_ = std::ranges::max(values);
    if (high_ - low_ > 1e-9 * std::abs(high_)) return;
    const double room = (chart.whole_x && coordinate == &Point::x) || std::abs(low_) < 1e-30
                            ? 1
                            : std::abs(low_) / 10;
    low_ -= room;
    high_ += room;
  }

  double from_, to_;
  double low_ = 0;
  double high_ = 1;
  double step_ = 1;
};

std::string date_label(double days) {
  return days == std::floor(days)
             ? date_text(days)
             : moment_text(days, {}).substr(sizeof "2024", sizeof "12-31 23:5");
}

std::string draw_frame(const Chart& chart, const Axis& x, const Axis& y) {
  std::string svg;
  for (const double tick : y.ticks()) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {2:.1f}H{1}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5}</text>)",
        left, right, y.pixel(tick), left - 6, y.pixel(tick) + 4, y.label(tick));
  }
  for (const double tick : chart.x_is_date ? x.date_ticks() : x.ticks()) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x.pixel(tick),
                       bottom + 17, chart.x_is_date ? date_label(tick) : x.label(tick));
  }
  for (const double mark : chart.marked_x)
    svg += fmt::format(R"(<path class="guide" d="M{:.1f} {}V{}"/>)", x.pixel(mark), top, bottom);
  svg += fmt::format(R"(<text x="{}" y="274" text-anchor="middle">{}</text>)", (left + right) / 2,
                     escape_markup(chart.x_label));
  svg += fmt::format(
      R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
      (top + bottom) / 2, escape_markup(chart.y_label));
  return svg;
}

std::string draw_series(const Series& series, std::size_t colour, const Axis& x, const Axis& y) {
  std::string line;
  std::string dots;
  Point last{-1, -1};
  for (const Point& point : series.points) {
    const Point at{x.pixel(point.x), y.pixel(point.y)};
    // A curve of a million rows needs no more points than the chart has pixels.
    const bool moved = std::abs(at.x - last.x) + std::abs(at.y - last.y) >= 0.5;
    if (!is_finite(at) || !moved) continue;
    line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? "M" : "L", at.x, at.y);
    dots += fmt::format("M{:.1f} {:.1f}h0", at.x, at.y);
    last = at;
  }
  const auto path = [&](std::string_view kind, const std::string& data) {
    return fmt::format(R"(<path class="{} c{}" d="{}"/>)", kind, colour, data);
  };
  switch (series.style) {
    case Series::Style::guide:
      return fmt::format(R"(<path class="guide" d="{}"/>)", line);
    case Series::Style::band:
      return path("band", line);
    case Series::Style::marked_line:
      return path("line", line) + path("marks", dots);
    case Series::Style::line:
      break;
  }
  return path("line", line);
}

}  // namespace

std::string draw(const Chart& chart) {
  const Axis x(chart, &Point::x, left, right);
  const Axis y(chart, &Point::y, bottom, top);
  std::string svg = draw_frame(chart, x, y);
  std::string legend;
  std::size_t colour = 0;
  for (const Series& series : chart.series) {
    svg += draw_series(series, colour % colours, x, y);
    if (!series.name.empty()) {
      legend += fmt::format(R"(<span><i class="c{}"></i><bdi>{}</bdi></span>)", colour % colours,
                            escape_markup(series.name));
    }
    if (series.style != Series::Style::guide && series.style != Series::Style::band) ++colour;
  }
  return fmt::format(
      R"(<svg viewBox="0 0 400 280" role="img" aria-label="{} against {}">{}</svg><p class="legend">{}</p>)",
      escape_markup(chart.y_label), escape_markup(chart.x_label), svg, legend);
}

}  // namespace vnet
