#include "vnet/data/io/parquet/library.hpp"

#include <optional>

#include "vnet/core/module.hpp"

namespace vnet {
namespace {

std::optional<ParquetLibrary>& lent_library() {
  static std::optional<ParquetLibrary> library;
  return library;
}

}  // namespace

void lend_parquet_library(ParquetLibrary library) { lent_library() = std::move(library); }

ParquetLibrary parquet_library() {
  if (const std::optional<ParquetLibrary>& lent = lent_library()) return *lent;
  return {load_module_function<decltype(vnet_open_parquet)>("parquet", "vnet_open_parquet"),
          load_module_function<decltype(vnet_write_parquet)>("parquet", "vnet_write_parquet")};
}

}  // namespace vnet
