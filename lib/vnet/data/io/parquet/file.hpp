#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vnet/core/columns.hpp"

namespace vnet {

/// What the parquet module offers. It throws a std::exception for a file that it cannot read.
class ParquetFile {
 public:
  struct Field {
    std::string name;
    bool is_flat;  ///< Else it is nested or binary.
  };

  struct Wanted {
    std::size_t field;
    bool as_text;
  };

  ParquetFile() = default;
  ParquetFile(const ParquetFile&) = delete;
  ParquetFile& operator=(const ParquetFile&) = delete;
  virtual ~ParquetFile() = default;

  [[nodiscard]] virtual std::vector<Field> fields() const = 0;
  [[nodiscard]] virtual std::size_t rows() const = 0;

  /// Before `next`. No other field is read.
  virtual void select(std::vector<Wanted> wanted) = 0;

  struct Values {
    DataColumn column;
    /// If there are any, the column has each text once, and these are the rows' places in it.
    std::vector<std::uint32_t> codes{};
  };

  /// Work that any thread may do, and that gives a column for each that is wanted.
  struct Batch {
    std::size_t rows = 0;  ///< 0 at the end.
    std::function<std::vector<Values>()> columns{};
  };

  [[nodiscard]] virtual Batch next() = 0;
};

extern "C" [[gnu::visibility("default")]] void vnet_open_parquet(
    const char* path, std::unique_ptr<ParquetFile>& file);

}  // namespace vnet
