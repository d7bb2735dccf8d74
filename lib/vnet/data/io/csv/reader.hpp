#pragma once

#include <memory>

#include "vnet/core/notes.hpp"
#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

[[nodiscard]] std::unique_ptr<TableReader> open_csv(ByteSource bytes, const Dialect& dialect,
                                                    const Expected& expected, Notes& notes);

}  // namespace vnet
