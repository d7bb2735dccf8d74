#pragma once

#include <memory>

#include "vnet/core/notes.hpp"
#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// IDX images as the columns "1", "2", ..., followed by the labels if `labels` is not empty.
[[nodiscard]] std::unique_ptr<TableReader> open_idx(ByteSource images, const Path& labels,
                                                    Notes& notes);

}  // namespace vnet
