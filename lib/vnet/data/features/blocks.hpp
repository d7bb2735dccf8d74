#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "vnet/data/features/lookups.hpp"
#include "vnet/data/series/panel.hpp"
#include "vnet/data/table/statistics.hpp"
#include "vnet/data/table/table.hpp"

// A network's inputs come in blocks, each of which is one way to encode a column and holds what was
// fitted for it. The encoder, the model file and both exports visit every type of block, so a new
// one does not compile until each of them has its case.
namespace vnet {

/// What the values of a kind of column are. Most code asks this, and never the kind itself.
struct KindTraits {
  bool is_quantity = false;  ///< A number that has a derivative, and can be monotone.
  bool is_time = false;      ///< A number of days since 1970.
  bool is_categorical = false;
  bool is_text = false;
};

[[nodiscard]] constexpr KindTraits kind_traits(ColumnKind kind) {
  switch (kind) {
    case ColumnKind::number:
      return {.is_quantity = true};
    case ColumnKind::date:
      return {.is_time = true};
    case ColumnKind::category:
      return {.is_categorical = true};
    case ColumnKind::text:
      return {.is_text = true};
    case ColumnKind::tags:
    case ColumnKind::vector:
      break;  // Their parts are numbers.
  }
  return {};
}

namespace block {

/// The number, centred and scaled.
struct Scaled {
  /// This bound on the input leaves the first layer room to add before a float overflows.
  static constexpr double largest = 1e30;

  Scaling scaling{};
  double soft_bound = 0;  ///< Unless this is 0, the input nears it as the number grows.
  double lowest = -HUGE_VAL, highest = HUGE_VAL;  ///< The number is clamped to these first.

  [[nodiscard]] static std::size_t width() { return 1; }
  [[nodiscard]] bool is_clamped() const { return std::isfinite(lowest); }
  bool operator==(const Scaled&) const = default;
};

/// The number once more, without a soft bound. It follows the `Scaled` input, in whose place an
/// Embedding may take it, and stops where a trend would.
struct Unsquashed {
  Scaled scaled{};

  [[nodiscard]] static std::size_t width() { return 1; }
};

/// The logarithm of an exposure. It bypasses the layers, and is added to their outputs.
struct LogExposure {
  /// This bound keeps the logarithm of an exposure of 0 finite.
  static constexpr double least = 1e-20;

  double unit = 1;  ///< The exposure that adds 0.

  [[nodiscard]] static std::size_t width() { return 1; }
};

/// The index of the number's bin plus its share of that bin, which an Embedding makes a vector of.
struct Bins {
  std::vector<double> edges{};

  [[nodiscard]] static std::size_t width() { return 1; }
};

/// The sine and the cosine of a date's phase in its year, in its week, and perhaps in its day.
struct Cycles {
  bool has_time_of_day = false;

  [[nodiscard]] std::size_t count() const { return has_time_of_day ? 3 : 2; }
  [[nodiscard]] std::size_t width() const { return 2 * count(); }
};

/// Each of these parts of a date, one-hot encoded.
struct Calendar {
  std::vector<CalendarPart> parts{};
  double shift = 0;  ///< The local clock is so many days ahead of the dates, which are in UTC.

  [[nodiscard]] std::size_t width() const {
    std::size_t levels = 0;
    for (const CalendarPart part : parts) levels += levels_of(part);
    return levels;
  }
};

/// How many training ranges the number lies below `start`, and how many above `end`. The layer
/// Trend multiplies these by the two slopes, and in a forecast the baseline does.
struct Trend {
  /// A trend levels off after so many ranges, so that a typing error cannot make it explode.
  static constexpr double reach = 3;

  double start = 0, end = 0, range = 0;
  double slope_below = 0, slope_above = 0;

  [[nodiscard]] static std::size_t width() { return 2; }
  [[nodiscard]] std::array<double, 2> distances(double number) const {
    return {std::clamp((start - number) / range, 0.0, reach),
            std::clamp((number - end) / range, 0.0, reach)};
  }
};

/// A missing indicator: 1 if the cell was a gap.
struct GapFlag {
  [[nodiscard]] static std::size_t width() { return 1; }
};

/// A flag for each of some of the `Column::text_marks`, such as a bound or a second unit.
struct Marks {
  static constexpr std::size_t most = 30;

  std::vector<std::string> marks{};

  [[nodiscard]] std::size_t width() const { return marks.size(); }
  /// The index of a cell's mark, or -1 if it has no flag. A new bound still keeps its unit.
  [[nodiscard]] int flag_of(std::string_view mark) const {
    auto found = std::ranges::find(marks, mark);
    if (found == marks.end() && is_bound(mark)) found = std::ranges::find(marks, mark.substr(1));
    return found == marks.end() ? -1 : static_cast<int>(found - marks.begin());
  }
};

/// A whole number read as a category too, in a column that may hold quantities or codes. It is
/// encoded as by a `Lookup` or a `OneHot`, and a number that is not listed as an unknown category.
struct Codes {
  /// Every whole number below this is exact in a double.
  static constexpr double bound = 0x1p53;

  std::vector<double> values{};  ///< These are in rising order.
  bool is_embedded = false;

  [[nodiscard]] std::size_t width() const { return is_embedded ? 1 : values.size(); }
  /// Returns -1 for a number that is not listed.
  [[nodiscard]] int code_of(double number) const {
    const auto found = std::ranges::lower_bound(values, number);
    return found != values.end() && *found == number ? static_cast<int>(found - values.begin())
                                                     : -1;
  }
  [[nodiscard]] static bool can_list(double value) {
    return value == std::floor(value) && std::abs(value) < bound;
  }
};

/// An input for each level of a category. All are 0 for an unknown category.
struct OneHot {
  std::size_t levels = 0;

  [[nodiscard]] std::size_t width() const { return levels; }
};

/// The index of a category's level, or -1 for an unknown one, which an Embedding looks up.
struct Lookup {
  std::size_t levels = 0;

  [[nodiscard]] static std::size_t width() { return 1; }
};

/// The scores of a free text, and its length.
struct Text {
  std::shared_ptr<const TextModel> model{};

  [[nodiscard]] std::size_t width() const { return model->width(); }
};

/// The target's mean and the count of rows, for the category of one feature or the pair from two.
struct TargetEncoding {
  std::vector<std::size_t> features{};
  std::shared_ptr<const TargetMeans> means{};

  [[nodiscard]] std::size_t width() const { return means->width(); }
};

/// What the past of a row's series says about the row's time.
struct Past {
  std::vector<std::size_t> features{};
  std::shared_ptr<const Panel> panel{};

  [[nodiscard]] std::size_t width() const { return panel->width(); }
};

/// Lets one overload serve the blocks that it lists, and no later one.
template <class Given, class... Listed>
concept OneOf = (std::same_as<Given, Listed> || ...);

}  // namespace block

/// A feature's inputs come in this order, on which saved models depend.
using InputBlock =
    std::variant<block::Scaled, block::Unsquashed, block::LogExposure, block::Bins, block::Cycles,
                 block::Calendar, block::Trend, block::GapFlag, block::Marks, block::Codes,
                 block::OneHot, block::Lookup, block::Text, block::TargetEncoding, block::Past>;

template <class... Types>
[[nodiscard]] bool holds(const InputBlock& any) {
  return (std::holds_alternative<Types>(any) || ...);
}

[[nodiscard]] inline std::size_t width_of(const InputBlock& any) {
  return std::visit([](const auto& one) { return one.width(); }, any);
}

}  // namespace vnet
