#pragma once

#include <optional>
#include <vector>

#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// A sample of a table's rows with their targets, on which a column's kind can be tried quickly.
struct Probe {
  RowList sample;  ///< What does not depend on the targets may be judged on all of these.
  RowList rows;    ///< The part of the sample whose targets may be looked at.
  /// A target's values or whether the row has a class, for each of `rows`. Each has a mean of 0
  /// and a deviation of 1.
  std::vector<std::vector<double>> signals;
};

/// Samples those among `rows` that have their targets. A row that `truth` hides gives no signal.
[[nodiscard]] Probe make_probe(const Table& table, const Truth& truth, RowList rows,
                               std::optional<Task> task);

/// Without the rows that repeat an earlier one, and would make any column seem to tell the target.
[[nodiscard]] RowList distinct_rows(const Table& table, const RowList& rows);

}  // namespace vnet
