#pragma once

#include <string>
#include <vector>

#include "vnet/data/dataset/split.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

// How format 1 holds rows out in memory: by their positions, so only an unchanged file is split the
// same way twice.

/// Draws the shares of `data.test` and `data.validation`. The test rows do not depend on the other.
[[nodiscard]] Split split_rows(const Splitting& splitting, const RowList& rows);

/// One round of a cross-validation, with the fold as `test`. The config's own test share is in no
/// part. By time, a round trains only on rows that are earlier than its fold.
[[nodiscard]] Split split_for_fold(const Splitting& splitting, const RowList& rows, Fold fold);

/// By time, the earliest come first. Messages name the `setting` and its `remedy`.
[[nodiscard]] std::vector<RowList> draw_folds(const Splitting& splitting, const RowList& rows,
                                              std::size_t count, const std::string& setting,
                                              const std::string& remedy);

/// Whether these rows have the ranges and medians that the features were fitted to, as the training
/// rows of an unchanged file do.
[[nodiscard]] bool were_fitted_to(const Preprocessing& preprocessing, const Table& table,
                                  const RowList& rows);

}  // namespace vnet
