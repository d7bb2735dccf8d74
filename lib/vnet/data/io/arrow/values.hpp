#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "vnet/data/io/arrow/type.hpp"

namespace vnet {

/// Reads the values of one Arrow array, which must outlive it. Its type must not be nested.
class ArrowValues {
 public:
  ArrowValues(const ArrowSchema& schema, const ArrowArray& array)
      : type_(type_of(schema)),
        schema_(&schema),
        array_(&array),
        validity_(type_.kind == ArrowKind::null || array.null_count == 0 ? nullptr
                                                                         : array.buffers[0]) {}

  [[nodiscard]] const ArrowType& type() const { return type_; }
  [[nodiscard]] bool may_have_nulls() const { return validity_ != nullptr; }
  [[nodiscard]] bool is_null(std::size_t row) const {
    return type_.kind == ArrowKind::null || (may_have_nulls() && !bit(validity_, row));
  }

  /// Of any type that is stored as one. An unsigned one of 64 bits wraps around.
  [[nodiscard]] std::int64_t integer(std::size_t row) const {
    if (type_.bytes == 8) return stored<std::int64_t>(row);
    const auto either = [&](auto value) -> std::int64_t {
      return type_.is_signed
                 ? std::int64_t{value}
                 : std::int64_t{static_cast<std::make_unsigned_t<decltype(value)>>(value)};
    };
    if (type_.bytes == 4) return either(stored<std::int32_t>(row));
    return type_.bytes == 2 ? either(stored<std::int16_t>(row)) : either(stored<std::int8_t>(row));
  }
  [[nodiscard]] std::span<const double> doubles(std::size_t first, std::size_t end) const {
    return {static_cast<const double*>(array_->buffers[1]) + array_->offset + first, end - first};
  }
  /// A real, a decimal, a duration's seconds, or the days of a date or a time.
  [[nodiscard]] double number(std::size_t row) const;
  [[nodiscard]] std::string_view string(std::size_t row) const;
  /// Any value, as a CSV file would hold it.
  [[nodiscard]] std::string text(std::size_t row) const;

 private:
  template <class Value>
  [[nodiscard]] Value stored(std::size_t row) const {
    Value value{};
    std::memcpy(&value, bytes_at(row, sizeof(Value)), sizeof(Value));
    return value;
  }
  [[nodiscard]] const char* bytes_at(std::size_t row, std::size_t width) const {
    return static_cast<const char*>(array_->buffers[1]) + (array_->offset + row) * width;
  }
  [[nodiscard]] bool bit(const void* bits, std::size_t row) const {
    const std::size_t at = array_->offset + row;
    return (static_cast<const std::uint8_t*>(bits)[at / 8] >> at % 8 & 1) != 0;
  }
  [[nodiscard]] std::string decimal_text(std::size_t row) const;
  [[nodiscard]] std::string list_text(std::size_t row) const;
  [[nodiscard]] std::string time_text(std::size_t row) const;

  ArrowType type_;
  const ArrowSchema* schema_;
  const ArrowArray* array_;
  const void* validity_;
};

}  // namespace vnet
