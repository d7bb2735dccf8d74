#pragma once

#include <functional>

#include "vnet/data/io/parquet/file.hpp"

namespace vnet {

/// Whatever knows the Parquet format.
struct ParquetLibrary {
  std::function<decltype(vnet_open_parquet)> open;
  std::function<decltype(vnet_write_parquet)> write;
};

/// For a host that has an Arrow of its own. Call it before any thread starts.
void lend_parquet_library(ParquetLibrary library);

/// The one that was lent, or else the module's. Throws if there is neither.
[[nodiscard]] ParquetLibrary parquet_library();

}  // namespace vnet
