#pragma once

#include <optional>
#include <vector>

#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// A sample of a table's rows with their targets, on which a column's kind can be tried quickly.
struct Probe {
  RowList rows;
  /// A target's values or whether the row has a class, for each of `rows`. Each has a mean of 0
  /// and a deviation of 1.
  std::vector<std::vector<double>> signals;
};

/// Of those among `rows` that have their targets.
[[nodiscard]] Probe make_probe(const Table& table, RowList rows, std::optional<Task> task);

/// Without the rows that repeat an earlier one, and would make any column seem to tell the target.
[[nodiscard]] RowList distinct_rows(const Table& table, const RowList& rows);

}  // namespace vnet
