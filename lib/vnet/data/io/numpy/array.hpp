#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/columns.hpp"
#include "vnet/data/io/byte_source.hpp"

namespace vnet {

[[nodiscard]] inline bool looks_like_npy(const ByteSource& bytes) {
  return bytes.start().starts_with("\x93NUMPY");
}

/// The array of a .npy file, as a table: its first axis gives the rows, and all others the columns.
class NumpyArray {
 public:
  /// Refuses an array of objects, which only running its pickle could read.
  explicit NumpyArray(ByteSource bytes);

  [[nodiscard]] bool is_scalar() const { return shape_.empty(); }
  [[nodiscard]] std::size_t rows() const { return shape_.empty() ? 1 : shape_.front(); }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] DataColumn column(std::size_t index, std::size_t first_row,
                                  std::size_t end_row) const;

 private:
  void read_header(ByteSource& bytes);
  void read_type(const std::string& type, const std::string& source);
  /// The element's first bytes, up to eight, as an unsigned number.
  [[nodiscard]] std::uint64_t word_at(const char* element, std::size_t bytes) const;
  [[nodiscard]] DataColumn::Mixed::value_type value_at(const char* element) const;

  std::vector<std::size_t> shape_;
  std::size_t columns_ = 1;
  char kind_ = 0;  // NumPy's letter
  std::size_t element_bytes_ = 0;
  bool is_big_endian_ = false;
  bool is_column_major_ = false;
  std::string data_;
};

}  // namespace vnet
