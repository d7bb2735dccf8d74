#pragma once

#include <memory>

#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/parquet/partitions.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// The `partitions` are further columns, unless the file has them itself.
[[nodiscard]] std::unique_ptr<TableReader> open_parquet(const ByteSource& bytes, const Path& file,
                                                        std::vector<PartitionValue> partitions,
                                                        Notes& notes);

}  // namespace vnet
