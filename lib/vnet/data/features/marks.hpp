#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "vnet/data/table/table.hpp"

// The flags that tell a network about a bound, a second unit or a kind of gap.
namespace vnet {

/// The marks of these rows that get a flag. A unit always does, since the numbers would mean
/// nothing without it.
[[nodiscard]] std::vector<std::string> fit_marks(const Column& column, const RowList& rows,
                                                 bool flags_all);

struct MarkedNumber {
  double number;
  int flag;  ///< From `Feature::flag_of`.
};

// Where there is only one double for a cell, a marked one is a NaN. Its payload has the flag in
// five bits, and the number's leading bits, which hold ten digits.
namespace packed_mark {
inline constexpr int number_bits = 46;
inline constexpr int quiet_nan_shift = 51;
inline constexpr std::uint64_t quiet_nan = 0xfff;
}  // namespace packed_mark

[[nodiscard]] inline double pack_mark(MarkedNumber marked) {
  if (marked.flag < 0) return marked.number;
  constexpr int dropped = 64 - packed_mark::number_bits;
  const std::uint64_t rounded =
      (std::bit_cast<std::uint64_t>(marked.number) + (1U << (dropped - 1))) >> dropped;
  return std::bit_cast<double>(
      packed_mark::quiet_nan << packed_mark::quiet_nan_shift |
      static_cast<std::uint64_t>(marked.flag + 1) << packed_mark::number_bits | rounded);
}

[[nodiscard]] inline MarkedNumber unpack_mark(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const int flag = static_cast<int>(bits >> packed_mark::number_bits & 31) - 1;
  if (bits >> packed_mark::quiet_nan_shift != packed_mark::quiet_nan || flag < 0)
    return {value, -1};
  return {std::bit_cast<double>(bits << (64 - packed_mark::number_bits)), flag};
}

}  // namespace vnet
