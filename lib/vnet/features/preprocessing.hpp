#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "vnet/table/table.hpp"

// All that is fitted to the training rows outside the network. A model keeps it, so that scoring
// guesses nothing again.
namespace vnet {

struct Scaling {
  double center = 0;
  double spread = 1;  ///< 0 for a column that was constant, which then always gives 0.

  [[nodiscard]] double apply(double value) const {
    return spread == 0 ? 0 : (value - center) / spread;
  }
  [[nodiscard]] double undo(double scaled) const { return scaled * spread + center; }
  /// A float cannot tell apart values such as 1700000000.25 and 1700000000.75.
  [[nodiscard]] bool suits_floats() const { return std::abs(center) <= 100 * spread; }
  bool operator==(const Scaling&) const = default;
};

/// How one column of the file becomes inputs of the network.
///
///     number    scaled value, [position among `edges`], [missing flag]
///     date      scaled value, [position], sin and cos of year, of week, [of day], [missing flag]
///     category  one input for each of `categories`, [one for all of `rare`]; or, if it is
///               embedded, just the index of that input, and -1 for an unknown value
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
  std::vector<double> edges{};  ///< Of the bins of an embedded number.

  std::vector<std::string> categories{};  ///< The empty text stands for a missing value.
  std::vector<std::string> rare{};
  bool is_embedded_category = false;

  [[nodiscard]] std::size_t levels() const { return categories.size() + (rare.empty() ? 0 : 1); }
  [[nodiscard]] std::size_t cycles() const {
    return kind == ColumnKind::date ? (has_time_of_day ? 3 : 2) : 0;
  }
  [[nodiscard]] std::size_t width() const {
    if (kind == ColumnKind::category) return is_embedded_category ? 1 : levels();
    return 1 + (edges.empty() ? 0 : 1) + 2 * cycles() + (flags_missing ? 1 : 0);
  }
};

enum class TargetForm : std::uint8_t {
  label,        ///< One column that names the class.
  one_hot,      ///< One column for each class.
  multi_label,  ///< Several columns of 0 and 1, each a question of its own.
  values,       ///< Regression.
};
inline constexpr Names<TargetForm, 4> target_form_names{
    {"label", "one_hot", "multi_label", "values"}};

struct Target {
  std::string name;
  std::size_t position = 0;
  ColumnKind kind = ColumnKind::number;
  Scaling scaling{};
};

struct Targets {
  TargetForm form = TargetForm::values;
  std::vector<Target> columns;
  std::vector<std::string> classes;  ///< The labels, or the names of the columns.
  std::size_t positive = 1;          ///< Of two classes, the one that metrics are about.
  bool logarithmic = false;

  [[nodiscard]] bool picks_one_class() const {
    return form == TargetForm::label || form == TargetForm::one_hot;
  }
  [[nodiscard]] bool is_binary() const { return picks_one_class() && classes.size() == 2; }
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(columns.size());
    for (const Target& column : columns) all.push_back(column.name);
    return all;
  }
  /// The width of a prediction.
  [[nodiscard]] std::size_t width() const {
    return form == TargetForm::values ? columns.size() : classes.size();
  }
};

struct Preprocessing {
  std::size_t file_columns = 0;  ///< Of the training file, for matching by position.
  bool case_sensitive = false;
  std::vector<Feature> features;
  Targets targets;

  /// The network's fan-in.
  [[nodiscard]] std::size_t width() const {
    std::size_t total = 0;
    for (const Feature& feature : features) total += feature.width();
    return total;
  }
};

}  // namespace vnet
