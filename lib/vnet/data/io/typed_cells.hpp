#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/columns.hpp"
#include "vnet/data/table/table.hpp"

// The one way from values that have a type to a column's cells.
namespace vnet {

[[nodiscard]] std::size_t length_of(const DataColumn& given);

/// Appends the rows from `first` to `end`. Errors count from `rows_before`.
void fill_column(Column& column, const DataColumn& given, std::size_t first, std::size_t end,
                 std::size_t rows_before = 0);

/// Each value as a CSV file would hold it.
[[nodiscard]] std::vector<std::string> texts_of(const DataColumn& given);

}  // namespace vnet
