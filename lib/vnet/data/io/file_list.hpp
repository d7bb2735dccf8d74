#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "vnet/core/files.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/spec/data_spec.hpp"

// A source of several files.
namespace vnet {

/// In the order listed, with each pattern of `*` and `?` replaced by its matches, sorted by bytes.
/// A name that exists, or that matches nothing, stands for itself.
[[nodiscard]] std::vector<Path> files_of(const Source& source);

using OpenFile = std::function<std::unique_ptr<TableReader>(const Path&, const Expected&)>;

/// Reads the files one after another. Each has its own dialect, and all have the same columns.
[[nodiscard]] std::unique_ptr<TableReader> open_all(std::vector<Path> files,
                                                    const Expected& expected, OpenFile open);

}  // namespace vnet
