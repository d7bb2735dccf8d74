#pragma once

#include <memory>

#include "vnet/data/io/archive/archive.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// The table of the sheet that the dialect names, or else of the one that has the expected columns.
[[nodiscard]] std::unique_ptr<TableReader> open_workbook(const Archive& archive,
                                                         const Dialect& dialect,
                                                         const Expected& expected, Notes& notes);

}  // namespace vnet
