#include "vnet/data/io/numpy/array.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "vnet/core/error.hpp"
#include "vnet/core/half_float.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/csv/row_checks.hpp"

namespace vnet {
namespace {

Error damaged_array(const std::string& source, const char* problem) {
  return {Failure::file, fmt::format("{} is no whole NumPy array: {}", source, problem),
          "save it again with numpy.save"};
}

// The header is a Python dict. Gives what follows a key.
std::string_view value_after(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trim(header.substr(colon + 1));
}

// The decimal that it stands for, so that 0.1 is the number that a CSV file of it would hold.
double widened(float value) {
  std::array<char, 32> digits{};
  double wide = value;
  fast_float::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr,
                         wide);
  return wide;
}

}  // namespace

NumpyArray::NumpyArray(ByteSource bytes) {
  read_header(bytes);
  auto size = static_cast<double>(element_bytes_);
  for (const std::size_t extent : shape_) size *= static_cast<double>(extent);
  double width = 1;
  for (std::size_t axis = 1; axis < shape_.size(); ++axis)
    width *= static_cast<double>(shape_[axis]);
  if (width > limits::columns) throw csv::too_many_columns(bytes.name());
  columns_ = static_cast<std::size_t>(width);
  if (const auto stored = bytes.stored_size();
      stored && !bytes.compressed() && size > static_cast<double>(*stored))
    throw damaged_array(bytes.name(), "it is cut short");
  require_memory(size, bytes.name());
  // In pieces, so that a stream which only claims a size takes no such room.
  while (static_cast<double>(data_.size()) < size) {
    const std::size_t before = data_.size();
    data_.resize(bytes.is_plain_file()
                     ? static_cast<std::size_t>(size)
                     : std::min(static_cast<std::size_t>(size), before + (1 << 20)));
    if (bytes.read(std::span(data_).subspan(before)) < data_.size() - before)
      throw damaged_array(bytes.name(), "it is cut short");
  }
  if (std::array<char, 1> more{}; bytes.read(more) > 0)
    throw damaged_array(bytes.name(), "more bytes follow it");
}

void NumpyArray::read_header(ByteSource& bytes) {
  constexpr std::size_t longest = 1 << 20;
  const auto next = [&](std::size_t count) {
    std::string text(std::min(count, longest), 0);
    if (bytes.read(text) < count) throw damaged_array(bytes.name(), "its header is cut short");
    return text;
  };
  const std::string magic = next(8);
  if (!magic.starts_with("\x93NUMPY"))
    throw damaged_array(bytes.name(), "it does not start as one");
  const std::string length = next(magic[6] == 1 ? 2 : 4);
  const std::string header = next(word_at(length.data(), length.size()));

  const std::string_view type = value_after(header, "descr");
  if (type.empty() || type.starts_with('['))
    throw Error(
        Failure::file, bytes.name() + " is a NumPy array of records, which vnet does not read",
        "save its fields apart, as numpy.savez(FILE, **{n: a[n] for n in a.dtype.names}) does");
  read_type(std::string(type.substr(1, type.find(type.front(), 1) - 1)), bytes.name());
  is_column_major_ = value_after(header, "fortran_order").starts_with("True");

  const std::string_view shape = value_after(header, "shape");
  if (!shape.starts_with('(')) throw damaged_array(bytes.name(), "it has no shape");
  for (const char* at = shape.data(); at < shape.end() && *at != ')'; ++at) {
    if (!is_digit(*at)) continue;
    const auto [end, error] = std::from_chars(at, shape.end(), shape_.emplace_back());
    if (error != std::errc() || shape_.back() > limits::rows)
      throw damaged_array(bytes.name(), "its shape is too large");
    at = end - 1;
  }
}

void NumpyArray::read_type(const std::string& type, const std::string& source) {
  kind_ = type.size() > 1 ? type[1] : '?';
  if (kind_ == 'O')
    throw Error(
        Failure::file, source + " holds pickled objects, which vnet never runs",
        "save an array of numbers or of strings, as a.astype(float) and a.astype(str) give");
  is_big_endian_ = type.starts_with('>');
  std::uint16_t size = 0;
  if (type.size() > 2) std::from_chars(&type[2], type.data() + type.size(), size);
  element_bytes_ = std::size_t{size} * (kind_ == 'U' ? 4 : 1);
  const bool is_word = std::has_single_bit(size) && size <= 8;
  const bool is_extended = size == sizeof(long double) && !is_big_endian_;
  const auto is_one_of = [&](std::string_view kinds) {
    return kinds.find(kind_) != std::string_view::npos;
  };
  if ((is_one_of("biu") && is_word) || (kind_ == 'f' && size > 1 && (is_word || is_extended)) ||
      (is_one_of("US") && size > 0))
    return;
  throw Error(Failure::file,
              fmt::format("{} is a NumPy array of the type {}, which vnet does not read", source,
                          quote(type)),
              "save real numbers or strings; a.astype(str) turns dates into those");
}

std::uint64_t NumpyArray::word_at(const char* element, std::size_t bytes) const {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes; ++i)
    word = word << 8 | static_cast<unsigned char>(element[is_big_endian_ ? i : bytes - 1 - i]);
  return word;
}

DataColumn::Mixed::value_type NumpyArray::value_at(const char* element) const {
  if (kind_ == 'S') return std::string(element, std::find(element, element + element_bytes_, 0));
  if (kind_ == 'U') {
    std::string text;
    for (std::size_t i = 0; i < element_bytes_ && word_at(element + i, 4) != 0; i += 4) {
      std::array<utf8proc_uint8_t, 4> units{0xff};  // which is refused later, in its place
      const auto count = utf8proc_encode_char(
          static_cast<utf8proc_int32_t>(word_at(element + i, 4)), units.data());
      text.append(units.begin(), units.begin() + std::max<utf8proc_ssize_t>(count, 1));
    }
    return text;
  }
  if (element_bytes_ > 8) {
    long double extended = 0;
    std::memcpy(&extended, element, sizeof extended);
    return static_cast<double>(extended);
  }
  const std::uint64_t word = word_at(element, element_bytes_);
  if (kind_ == 'b') return word != 0 ? "true" : "false";
  if (kind_ == 'f' && element_bytes_ == 8) return std::bit_cast<double>(word);
  if (kind_ == 'f')
    return element_bytes_ == 4 ? widened(std::bit_cast<float>(static_cast<std::uint32_t>(word)))
                               : half_float(static_cast<std::uint16_t>(word));
  const std::size_t unused_bits = 64 - 8 * element_bytes_;
  const std::int64_t with_sign = static_cast<std::int64_t>(word << unused_bits) >> unused_bits;
  const double number = kind_ == 'i' ? static_cast<double>(with_sign) : static_cast<double>(word);
  // A longer one may be a code, whose last digits a double would lose.
  if (std::abs(number) < 0x1p53) return number;
  return kind_ == 'i' ? std::to_string(with_sign) : std::to_string(word);
}

DataColumn NumpyArray::column(std::size_t index, std::size_t first_row, std::size_t end_row) const {
  // Columns are counted with the last axis running fastest, whichever way the array is stored.
  std::size_t start = index;
  if (is_column_major_) {
    start = 0;
    for (std::size_t axis = shape_.size(); axis-- > 1; index /= shape_[axis])
      start = start * shape_[axis] + index % shape_[axis];
    start *= rows();
  }
  DataColumn::Mixed values;
  values.reserve(end_row - first_row);
  for (std::size_t row = first_row; row < end_row; ++row)
    values.push_back(
        value_at(&data_[(start + row * (is_column_major_ ? 1 : columns_)) * element_bytes_]));
  const bool has_strings = kind_ == 'U' || kind_ == 'S';
  return {"", std::move(values),
          has_strings ? DataColumn::Settled::as_strings : DataColumn::Settled::no};
}

}  // namespace vnet
