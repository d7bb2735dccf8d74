#pragma once

#include "vnet/data/io/byte_source.hpp"

namespace vnet {

[[nodiscard]] bool looks_like_json_array(const ByteSource& bytes);

/// The elements of a JSON array, each on a line of its own.
[[nodiscard]] ByteSource elements_as_lines(ByteSource array);

}  // namespace vnet
