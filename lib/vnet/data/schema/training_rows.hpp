#pragma once

#include "vnet/data/dataset/split.hpp"

namespace vnet {

/// With the shares that its held-out rows from a date on make up in the table.
[[nodiscard]] DataSpec with_dated_shares(DataSpec data, const Table& table, const Targets& targets);

/// The rows that `data.test` does not take, with the columns as they are now. Validation rows are
/// among them, or their share could change a column's kind, and with it the test rows.
[[nodiscard]] RowList training_rows(const Splitting& splitting, std::size_t threads);

}  // namespace vnet
