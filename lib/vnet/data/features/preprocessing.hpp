#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/direction.hpp"
#include "vnet/data/features/calendar.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/features/lookups.hpp"
#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"

// All that is fitted to the training rows outside the network. A model keeps it, so that scoring
// guesses nothing again.
namespace vnet {

inline constexpr std::size_t most_marks = 30;

/// How the output goes on beyond each end of a number's training range, for each range's length.
struct TrendSlopes {
  /// So that a typing error cannot make it explode, it levels off so many ranges out.
  static constexpr double reach = 3;

  double below = 0, above = 0;
};

/// How one column of the file becomes inputs of the network.
///
///     number    scaled value, [position among `edges`], [ranges below, above], [missing flag],
///               [marks]
///     exposure  the logarithm of the scaled value
///     date      scaled value, [position], sin and cos of year, of week, [of day], [calendar],
///               [ranges below, above], [missing flag], [marks]
///     category  one input for each of `categories`, [one for all of `rare`]; or, if it is
///               embedded, just the index of that input, and -1 for an unknown value
///     text      the scores of its `text` model, and its length
///
/// The statistics of categories come after all features.
struct Feature {
  std::string name;
  std::size_t position = 0;
  ColumnKind kind = ColumnKind::number;

  Scaling scaling{};
  double soft_bound = 0;  ///< If not 0, what the scaled value nears as it grows without limit.
  double fill = 0;        ///< For a missing value: the median.
  double lowest = 0;
  double highest = 0;
  bool flags_missing = false;
  bool has_time_of_day = false;
  std::vector<double> edges{};       ///< Of the bins of an embedded number.
  std::vector<std::string> marks{};  ///< Those of `Column::text_marks` that have a flag each.

  std::vector<CalendarPart> calendar{};
  bool is_series_time = false;
  bool is_held = false;  ///< Whether the scaled value stops at the ends of the training range.
  std::optional<TrendSlopes> trend{};     ///< Of a held one.
  Direction direction = Direction::free;  ///< Of the prediction, as this number rises.
  bool is_exposure = false;
  /// Where a new row of the same kind could lie. The model of an earlier release lacks it.
  std::optional<std::pair<double, double>> plausible{};

  std::vector<std::string> categories{};  ///< The empty text stands for a missing value.
  std::vector<std::string> rare{};
  bool is_embedded_category = false;

  // How the training file wrote it. Neither changes what the network learns.
  Notation notation{};
  std::vector<std::string> spellings{};  ///< Further ones of its categories, for exports.

  std::shared_ptr<const TextModel> text{};

  [[nodiscard]] bool is_numeric() const {
    return kind == ColumnKind::number || kind == ColumnKind::date;
  }
  [[nodiscard]] bool is_quantity() const { return kind == ColumnKind::number; }
  [[nodiscard]] bool is_time() const { return kind == ColumnKind::date; }
  [[nodiscard]] bool is_categorical() const { return kind == ColumnKind::category; }
  [[nodiscard]] bool is_text() const { return kind == ColumnKind::text; }
  [[nodiscard]] bool flags_gaps() const { return flags_missing; }
  [[nodiscard]] bool is_embedded() const { return is_embedded_category; }
  [[nodiscard]] bool has_trend() const { return trend.has_value(); }
  [[nodiscard]] Scaling input_scaling() const { return scaling; }
  [[nodiscard]] std::vector<std::string> flagged_marks() const { return marks; }
  [[nodiscard]] std::vector<double> bin_edges() const { return edges; }
  [[nodiscard]] const TextModel& text_model() const { return *text; }
  void set_bin_edges(std::vector<double> given) { edges = std::move(given); }
  void set_embedded(bool embedded) { is_embedded_category = embedded && is_categorical(); }

  /// Beyond these, a number is far from all that training saw: by twice their range.
  [[nodiscard]] std::pair<double, double> usual_bounds() const {
    const double reach = highest > lowest ? 2 * (highest - lowest) : HUGE_VAL;
    return {lowest - reach, is_series_time ? std::numeric_limits<double>::max() : highest + reach};
  }

  /// Beyond these, a number is flagged.
  [[nodiscard]] std::pair<double, double> plausible_bounds() const {
    const auto [low, high] = plausible.value_or(usual_bounds());
    return {low, is_series_time ? usual_bounds().second : high};
  }

  /// Whether training never saw the like of a number or a code, or of a gap.
  [[nodiscard]] bool finds_unusual(double value) const {
    if (!is_numeric()) return kind == ColumnKind::category && value < 0;
    const auto [low, high] = plausible_bounds();
    return std::isnan(value) ? !flags_missing && highest > lowest : value < low || value > high;
  }

  /// A category's code is its place in `categories`, or after those in `rare`, which all have one
  /// level.
  [[nodiscard]] std::size_t codes() const { return categories.size() + rare.size(); }
  [[nodiscard]] std::size_t levels() const { return categories.size() + (rare.empty() ? 0 : 1); }
  [[nodiscard]] std::size_t cycles() const {
    return kind == ColumnKind::date ? (has_time_of_day ? 3 : 2) : 0;
  }
  [[nodiscard]] std::size_t width() const {
    if (kind == ColumnKind::text) return text->width();
    if (kind == ColumnKind::category) return is_embedded_category ? 1 : levels();
    return trend_input() + (trend ? 2 : 0) + (flags_missing ? 1 : 0) + marks.size();
  }

  /// From where the distance below is counted. A series' trend runs through its whole past, so that
  /// the network learns only the rest, also where it has not seen the latest rows.
  [[nodiscard]] double trend_start() const { return is_series_time ? highest : lowest; }

  /// Among a number's inputs, where those of its trend stand.
  [[nodiscard]] std::size_t trend_input() const {
    std::size_t index = 1 + (edges.empty() ? 0 : 1) + 2 * cycles();
    for (const CalendarPart part : calendar) index += levels_of(part);
    return index;
  }

  /// The index of a cell's mark, or -1 if it has no flag. A new bound still keeps its unit.
  [[nodiscard]] int flag_of(std::string_view mark) const {
    auto found = std::ranges::find(marks, mark);
    if (found == marks.end() && is_bound(mark)) found = std::ranges::find(marks, mark.substr(1));
    return found == marks.end() ? -1 : static_cast<int>(found - marks.begin());
  }
};

struct Preprocessing {
  std::size_t file_columns = 0;  ///< Of the training file, for matching by position.
  bool case_sensitive = false;
  bool takes_images = false;
  std::vector<Feature> features{};
  Targets targets{};
  /// Of the training rows: one for each feature, or one for all pixels. An old model may
  /// have none.
  std::vector<Histogram> profile{};
  /// Made-up rows that explanations compare with, as a number or a code for each feature.
  std::vector<std::vector<double>> background{};

  std::vector<std::shared_ptr<const Statistic>> statistics{};

  [[nodiscard]] bool has_text() const {
    return std::ranges::count(features, ColumnKind::text, &Feature::kind) > 0;
  }

  [[nodiscard]] std::size_t count_target_encodings() const { return statistics.size(); }
  void remove_target_encodings() { statistics.clear(); }

  /// The network's fan-in.
  [[nodiscard]] std::size_t width() const {
    std::size_t total = 0;
    for (const Feature& feature : features) total += feature.width();
    for (const auto& statistic : statistics) total += statistic->width();
    return total;
  }
};

}  // namespace vnet
