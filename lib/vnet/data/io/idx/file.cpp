#include "vnet/data/io/idx/file.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

std::uint64_t big_endian(const std::uint8_t* bytes, std::size_t count) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < count; ++i) value = value << 8 | bytes[i];
  return value;
}

std::span<char> as_chars(std::uint8_t* bytes, std::size_t count) {
  return {reinterpret_cast<char*>(bytes), count};
}

}  // namespace

// A third byte of FE is the byte-order mark of UTF-32.
bool looks_like_idx(const ByteSource& source) {
  const std::string_view start = source.start();
  return start.size() >= 3 && start[0] == 0 && start[1] == 0 && start[2] != '\xfe';
}

IdxFile::IdxFile(ByteSource source) : source_(std::move(source)) {
  refuse_foreign_format(source_);
  if (!looks_like_idx(source_)) {
    throw Error(Failure::file, name() + " is not an IDX file, which starts with two zero bytes",
                "images and labels are for IDX files; give a CSV file alone, with a target");
  }
  std::array<std::uint8_t, 4> magic{};
  source_.read(as_chars(magic.data(), magic.size()));
  type_ = static_cast<Type>(magic[2]);
  rank_ = magic[3];
  if (element_bytes() == 0) throw invalid(fmt::format("{:#04x} is no IDX element type", magic[2]));
  if (rank_ == 0) throw invalid("its header gives no sizes");
  read_sizes();
}

void IdxFile::read_sizes() {
  std::vector<std::uint8_t> sizes(4 * rank_);
  if (source_.read(as_chars(sizes.data(), sizes.size())) < sizes.size()) {
    throw invalid("it is cut off inside its header");
  }
  samples_ = big_endian(sizes.data(), 4);
  for (std::size_t axis = 1; axis < rank_; ++axis) {
    width_ *= big_endian(&sizes[4 * axis], 4);
    if (width_ > limits::columns) {
      throw invalid("its sizes give a sample more than " + counted(limits::columns, "value"));
    }
  }
  if (rank_ == 3 || rank_ == 4) {
    image_ = {big_endian(&sizes[4], 4), big_endian(&sizes[8], 4)};
    if (rank_ == 4) image_.channels = big_endian(&sizes[12], 4);
  }
  if (samples_ == 0 || width_ == 0) throw invalid("its header says that it holds no values");

  // Deflate cannot pack more than 1,032 bytes into one.
  const std::size_t bytes = samples_ * width_ * element_bytes();
  const auto stored = source_.stored_size();
  if (stored && bytes + 4 + sizes.size() > *stored * (source_.compressed() ? 1032 : 1)) {
    throw invalid(fmt::format(
        "it is cut off: its header announces {} of {}, more than a file of {} holds",
        counted(samples_, "sample"), counted(width_, "value"), counted(*stored, "byte")));
  }
  if (samples_ > limits::rows) throw invalid("it has more than " + counted(limits::rows, "sample"));
}

Error IdxFile::invalid(const std::string& problem) const {
  return {Failure::file, fmt::format("{}: {}", name(), problem),
          "the file is damaged; download or write it again"};
}

std::size_t IdxFile::element_bytes() const {
  switch (type_) {
    case Type::u8:
    case Type::i8:
      return 1;
    case Type::i16:
      return 2;
    case Type::i32:
    case Type::f32:
      return 4;
    case Type::f64:
      return 8;
  }
  return 0;
}

double IdxFile::decode(const std::uint8_t* element) const {
  const std::uint64_t bits = big_endian(element, element_bytes());
  switch (type_) {
    case Type::u8:
      return static_cast<double>(bits);
    case Type::i8:
      return static_cast<std::int8_t>(bits);
    case Type::i16:
      return static_cast<std::int16_t>(bits);
    case Type::i32:
      return static_cast<std::int32_t>(bits);
    case Type::f32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case Type::f64:
      break;
  }
  return std::bit_cast<double>(bits);
}

void IdxFile::read_stored(std::size_t count, std::uint8_t* into) {
  const std::size_t sample_bytes = width_ * element_bytes();
  const std::size_t whole = source_.read(as_chars(into, count * sample_bytes)) / sample_bytes;
  samples_read_ += whole;
  if (whole < count) {
    throw invalid(fmt::format("it is cut off after {} of its {}", samples_read_,
                              counted(samples_, "sample")));
  }
  std::array<char, 1> extra{};
  if (samples_left() == 0 && source_.read(extra) > 0) {
    throw invalid(fmt::format("it goes on past the {} that its header announces",
                              counted(samples_, "sample")));
  }
}

std::vector<double> IdxFile::read_values(std::size_t count) {
  std::vector<std::uint8_t> stored(count * width_ * element_bytes());
  read_stored(count, stored.data());
  std::vector<double> values(count * width_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = decode(&stored[i * element_bytes()]);
    if (std::isinf(values[i])) {
      throw Error(Failure::file,
                  fmt::format("{}: sample {} holds an infinite value", name(),
                              samples_read_ - count + i / width_ + 1),
                  "replace it; NaN marks a missing value");
    }
  }
  return values;
}

}  // namespace vnet
