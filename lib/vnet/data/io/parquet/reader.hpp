#pragma once

#include <memory>

#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

[[nodiscard]] std::unique_ptr<TableReader> open_parquet(const ByteSource& bytes, const Path& file,
                                                        Notes& notes);

}  // namespace vnet
