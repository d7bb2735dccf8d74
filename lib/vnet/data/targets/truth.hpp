#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vnet/core/notes.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// Targets in the file's own terms, (rows, target columns): a class index, or the values. A row
/// that lacks a target holds NaN.
using Truth = xt::xtensor<double, 2>;

[[nodiscard]] inline std::span<const double> row_of(const Truth& truth, std::size_t row) {
  return {truth.data() + row * truth.shape(1), truth.shape(1)};
}

/// How the cells of numeric targets are read.
struct ValueRules {
  std::optional<double> (*read_text)(std::string_view);  ///< For a column that is not numbers.
  const char* text_hint;
  /// Null if the value will do, and else the hint.
  std::function<const char*(double)> objection;
};

[[nodiscard]] Truth read_values(const Table& table, const ValueRules& rules);

/// For targets of 0 and 1, which may also be written as true and false, or yes and no.
[[nodiscard]] Truth read_flags(const Table& table, std::function<const char*(double)> objection);

/// The index of each row's label among the classes.
[[nodiscard]] Truth read_labels(const Table& table, const Targets& targets, bool case_sensitive);

[[nodiscard]] bool has_targets(const Truth& truth, std::size_t row);

struct MissingTargets {
  std::size_t of_rows, count;
  std::string first;  ///< Its place in the file.
};

/// Refuses a source in which all are missing, and warns about any.
void report_missing_targets(const std::string& source, const MissingTargets& missing, Notes& notes);

/// The rows that have all their targets. The others are counted in a warning.
[[nodiscard]] RowList rows_with_targets(const Table& table, const Truth& truth, Notes& notes);

}  // namespace vnet
