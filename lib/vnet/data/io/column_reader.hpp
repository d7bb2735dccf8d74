#pragma once

#include <memory>

#include "vnet/core/columns.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// `columns` must outlive the reader.
[[nodiscard]] std::unique_ptr<TableReader> open_columns(const DataColumns& columns);

}  // namespace vnet
