#pragma once

#include <memory>
#include <vector>

#include "vnet/io/table_reader.hpp"

// A source of several CSV files.
namespace vnet {

/// In the order listed, with each pattern of `*` and `?` replaced by its matches, sorted by bytes.
/// A name that exists, or that matches nothing, stands for itself.
[[nodiscard]] std::vector<Path> files_of(const Source& source);

/// Reads the files one after another. Each has its own dialect, and all have the same columns.
[[nodiscard]] std::unique_ptr<TableReader> open_all(std::vector<Path> files, const Dialect& dialect,
                                                    const csv::Expected& expected, Notes& notes);

}  // namespace vnet
