#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/columns.hpp"

namespace vnet {

/// What the parquet module offers, through Arrow's C data interface. It throws a std::exception
/// for a file that it cannot read.
class ParquetFile {
 public:
  ParquetFile() = default;
  ParquetFile(const ParquetFile&) = delete;
  ParquetFile& operator=(const ParquetFile&) = delete;
  virtual ~ParquetFile() = default;

  /// Each with its name and its schema, and no rows.
  [[nodiscard]] virtual DataColumns fields() const = 0;
  [[nodiscard]] virtual std::size_t rows() const = 0;

  /// Before `next`, and only flat ones. No other field is read.
  virtual void select(const std::vector<std::size_t>& fields) = 0;

  struct Batch {
    std::size_t rows = 0;  ///< 0 at the end.
    DataColumns columns{};
  };

  [[nodiscard]] virtual Batch next() = 0;
};

struct ParquetField {
  enum class Type : std::uint8_t { real, integer, boolean, string };

  std::string name;
  Type type;
};

/// Makes the bytes of a file from JSON Lines whose objects have these fields.
extern "C" [[gnu::visibility("default")]] void vnet_write_parquet(
    std::span<const ParquetField> fields, std::string_view lines, std::string& bytes);

extern "C" [[gnu::visibility("default")]] void vnet_open_parquet(
    const char* path, std::unique_ptr<ParquetFile>& file);

}  // namespace vnet
