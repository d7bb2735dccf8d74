#pragma once

#include <memory>

#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// Unless rows are streamed through a model, it reads `file` once to find all keys, and then again.
[[nodiscard]] std::unique_ptr<TableReader> open_jsonl(ByteSource bytes, const Path& file,
                                                      const Dialect& dialect,
                                                      const Expected& expected, Notes& notes);

}  // namespace vnet
