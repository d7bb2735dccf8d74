#pragma once

#include <memory>

#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// Unless rows are streamed through a model, it reads the bytes once to find all keys, and then
/// again. `row_noun` is what messages call a line.
[[nodiscard]] std::unique_ptr<TableReader> open_jsonl(ByteSource bytes, std::string_view row_noun,
                                                      const Dialect& dialect,
                                                      const Expected& expected, Notes& notes);

}  // namespace vnet
