#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vnet/objective/objective.hpp"
#include "vnet/spec/data_spec.hpp"

// Holding rows out as `data.split` says. No choice depends on a feature's value, and every list of
// rows is in file order.
namespace vnet {

struct Splitting {
  const Table& table;
  const Truth& truth;
  const Objective& objective;
  const DataSpec& data;
  std::uint64_t seed;
};

/// One round of a cross-validation, whose fold takes the place of the test rows.
struct Fold {
  std::size_t index, count;
};

struct Split {
  RowList train, validation, test;
};

/// Draws the shares of `data.test` and `data.validation`. The test rows do not depend on the other.
[[nodiscard]] Split split_rows(const Splitting& splitting, const RowList& rows);

/// One round of a cross-validation, with the fold as `test`. The config's own test share is in no
/// part. By time, a round trains only on rows that are earlier than its fold.
[[nodiscard]] Split split_for_fold(const Splitting& splitting, const RowList& rows, Fold fold);

/// By time, the earliest come first. Messages name the `setting` and its `remedy`.
[[nodiscard]] std::vector<RowList> draw_folds(const Splitting& splitting, const RowList& rows,
                                              std::size_t count, const std::string& setting,
                                              const std::string& remedy);

/// Refuses a column that holds no times, and a row that has none.
[[nodiscard]] double time_at(const Table& table, const Column& column, std::size_t row);

[[nodiscard]] RowList without(const RowList& rows, const RowList& unwanted);

}  // namespace vnet
