#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/targets.hpp"

namespace vnet {

/// Targets in the file's own terms, (rows, target columns): a class index, or the values. A target
/// that a row lacks is NaN.
using Truth = xt::xtensor<double, 2>;

[[nodiscard]] inline std::span<const double> row_of(const Truth& truth, std::size_t row) {
  return {truth.data() + row * truth.shape(1), truth.shape(1)};
}

[[nodiscard]] Truth read_truth(const Table& table, const Targets& targets, bool case_sensitive);

[[nodiscard]] std::size_t stratum_of(const Targets& targets, std::span<const double> truth);
[[nodiscard]] std::vector<std::size_t> count_strata(const Targets& targets, const Truth& truth,
                                                    const RowList& rows);

/// Whether the row has any. It counts for those that it has.
[[nodiscard]] bool has_targets(const Truth& truth, std::size_t row);
[[nodiscard]] bool has_all_targets(const Truth& truth, std::size_t row);

/// Those of the rows that have one target.
[[nodiscard]] RowList rows_having(const Truth& truth, std::size_t target, RowList rows);

struct MissingTargets {
  std::size_t of_rows, count;
  std::string first;  ///< Its place in the file.
};

/// Refuses a source in which all are missing, and warns about any.
void report_missing_targets(const std::string& source, const MissingTargets& missing, Notes& notes);

/// The rows that have a target. The others are counted in a warning.
[[nodiscard]] RowList rows_with_targets(const Table& table, const Truth& truth, Notes& notes);

}  // namespace vnet
