#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/image_shape.hpp"
#include "vnet/data/io/byte_source.hpp"

namespace vnet {

[[nodiscard]] bool looks_like_idx(const ByteSource& source);

/// An IDX file whose header has been checked, read a run of samples at a time.
class IdxFile {
 public:
  explicit IdxFile(ByteSource source);

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t samples() const { return samples_; }
  [[nodiscard]] std::size_t samples_left() const { return samples_ - samples_read_; }
  /// Elements in a sample.
  [[nodiscard]] std::size_t width() const { return width_; }
  /// It is empty unless a sample has two axes, or three with the channels last.
  [[nodiscard]] ImageShape image() const { return image_; }
  [[nodiscard]] bool holds_bytes() const { return type_ == Type::u8; }
  [[nodiscard]] bool holds_reals() const { return type_ == Type::f32 || type_ == Type::f64; }

  /// The next samples as they are stored. The file must end with its last sample.
  void read_stored(std::size_t count, std::uint8_t* into);
  [[nodiscard]] std::vector<double> read_values(std::size_t count);

 private:
  enum class Type : std::uint8_t {
    u8 = 0x08,
    i8 = 0x09,
    i16 = 0x0b,
    i32 = 0x0c,
    f32 = 0x0d,
    f64 = 0x0e
  };

  [[nodiscard]] std::size_t element_bytes() const;
  [[nodiscard]] double decode(const std::uint8_t* element) const;
  void read_sizes();
  [[nodiscard]] Error invalid(const std::string& problem) const;

  ByteSource source_;
  Type type_ = Type::u8;
  std::size_t rank_ = 0;
  std::size_t samples_ = 0;
  std::size_t width_ = 1;
  ImageShape image_;
  std::size_t samples_read_ = 0;
};

}  // namespace vnet
