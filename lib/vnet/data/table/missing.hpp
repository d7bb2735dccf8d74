#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/text.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

inline constexpr std::array<std::string_view, 9> default_missing_markers{
    "", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "\\N", "?"};

/// Whether it is one of those, in any letter case.
[[nodiscard]] bool is_default_missing(std::string_view cell);

/// The value for a column: under its own name, or else under the first pattern that fits.
template <class Value>
[[nodiscard]] const Value* value_for(const ByColumn<Value>& values, std::string_view column) {
  const std::string name = case_folded(column);
  for (const auto& [key, value] : values) {
    if (key == column) return &value;
  }
  for (const auto& [key, value] : values) {
    if (key != "*" && matches(case_folded(key), name)) return &value;
  }
  for (const auto& [key, value] : values) {
    if (key == "*") return &value;
  }
  return nullptr;
}

/// What counts as a missing value in one column. An empty cell always does.
class MissingMarkers {
 public:
  /// For a Column or a Feature.
  template <class Described>
  MissingMarkers(const CellRules& rules, const Described& column)
      : MissingMarkers(value_for(rules.missing, column.name), column.notation.kept_markers) {
    if (column.part.shares_cell()) numbers_.clear();  // A marker is a whole cell, never an item.
  }

  [[nodiscard]] bool marks(std::string_view cell) const;
  /// Markers such as -999, which match however the number is written.
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

 private:
  MissingMarkers(const std::vector<std::string>* given, std::vector<std::string> kept);

  std::vector<std::string> kept_;
  std::optional<std::vector<std::string>> texts_;
  std::vector<double> numbers_;
};

/// Sets the column's `text_values` to NaN for a missing value, and else to 0.
void mark_missing(Column& column, const CellRules& rules);

}  // namespace vnet
