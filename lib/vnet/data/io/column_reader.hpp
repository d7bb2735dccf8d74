#pragma once

#include <memory>

#include "vnet/core/columns.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// `columns` must outlive the reader.
[[nodiscard]] std::unique_ptr<TableReader> open_columns(const DataColumns& columns);

/// Appends the rows from `first` to `end`. Errors count from `rows_before`.
void fill_column(Column& column, const DataColumn& given, std::size_t first, std::size_t end,
                 std::size_t rows_before = 0);

}  // namespace vnet
