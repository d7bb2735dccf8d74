#pragma once

#include <memory>

#include "vnet/data/io/archive/archive.hpp"
#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// An array, whose columns are numbered, and perhaps another with its targets.
[[nodiscard]] std::unique_ptr<TableReader> open_npy(ByteSource bytes, const Path& labels);

/// The arrays side by side. One of a single column gives that its name; `X` of more gives `X_1` and
/// so on.
[[nodiscard]] std::unique_ptr<TableReader> open_npz(const Archive& archive,
                                                    const Expected& expected);

}  // namespace vnet
