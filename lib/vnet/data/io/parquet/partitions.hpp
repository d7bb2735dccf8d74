#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/core/files.hpp"

// Columns in the names of folders, as in `sales/region=north/part-0.parquet`.
namespace vnet {

struct PartitionValue {
  std::string name;
  std::string text;  ///< Empty for a gap.
};

[[nodiscard]] std::vector<PartitionValue> partition_values(const Path& file);

/// The names whose value is not the same for all of the files. Any other is as likely to be only
/// where the table is kept.
[[nodiscard]] std::vector<std::string> varying_partitions(std::span<const Path> files);

}  // namespace vnet
