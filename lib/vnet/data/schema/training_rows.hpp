#pragma once

#include "vnet/data/dataset/split.hpp"

namespace vnet {

/// With the shares that its held-out rows from a date on make up in the table.
[[nodiscard]] DataSpec with_dated_shares(DataSpec data, const Table& table, const Targets& targets);

/// The rows that neither `data.test` nor `data.validation` takes, with the columns as they are now.
[[nodiscard]] RowList training_rows(const Splitting& splitting, std::size_t threads);

}  // namespace vnet
