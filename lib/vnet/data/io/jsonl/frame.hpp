#pragma once

#include <optional>
#include <span>
#include <string>

#include "vnet/data/io/byte_source.hpp"

namespace vnet {

/// Reads a file that is one JSON value in a layout of pandas' `DataFrame.to_json`, and gives its
/// rows as JSON Lines. It gives nothing for any other file. `names` are columns that the table
/// should have.
[[nodiscard]] std::optional<ByteSource> frame_as_lines(const ByteSource& bytes,
                                                       std::span<const std::string> names);

}  // namespace vnet
