#include "vnet/data/io/arrow/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "vnet/core/half_float.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/list_text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

constexpr std::int64_t seconds_in_a_day = 86'400;

// Rounds down, and the rest is never negative.
std::pair<std::int64_t, std::int64_t> divided(std::int64_t count, std::int64_t by) {
  const std::int64_t rest = count % by;
  return rest < 0 ? std::pair(count / by - 1, rest + by) : std::pair(count / by, rest);
}

double seconds_of(std::int64_t ticks, std::int64_t ticks_in_a_day) {
  return static_cast<double>(ticks) / (static_cast<double>(ticks_in_a_day) / seconds_in_a_day);
}

// As pandas prints it.
std::string period_text(std::int64_t count, ArrowPeriod period) {
  if (period == ArrowPeriod::year) return std::to_string(1970 + count);
  const bool is_month = period == ArrowPeriod::month;
  const auto [years, part] = divided(count, is_month ? 12 : 4);
  return is_month ? fmt::format("{}-{:02}", 1970 + years, part + 1)
                  : fmt::format("{}Q{}", 1970 + years, part + 1);
}

std::string uuid_text(std::string_view bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                        static_cast<unsigned char>(bytes[i]));
  return text;
}

}  // namespace

double ArrowValues::number(std::size_t row) const {
  if (type_.kind == ArrowKind::real) {
    if (type_.bytes == 2) return half_float(stored<std::uint16_t>(row));
    return type_.bytes == 4 ? stored<float>(row) : stored<double>(row);
  }
  if (type_.kind == ArrowKind::decimal) return plain_number(decimal_text(row)).value_or(HUGE_VAL);
  if (type_.kind == ArrowKind::duration) return seconds_of(integer(row), type_.ticks_in_a_day);
  // Whole days and the rest apart, as a date in a text is read.
  const auto [days, ticks] = divided(integer(row), type_.ticks_in_a_day);
  return static_cast<double>(days) + seconds_of(ticks, type_.ticks_in_a_day) / seconds_in_a_day;
}

std::string_view ArrowValues::string(std::size_t row) const {
  if (type_.kind == ArrowKind::string) {
    const std::int64_t start = integer(row);
    return {static_cast<const char*>(array_->buffers[2]) + start,
            static_cast<std::size_t>(integer(row + 1) - start)};
  }
  // A view is a length, and then either the text itself or its start, its buffer and its offset.
  constexpr std::size_t longest_inline = 12;
  const auto view = stored<std::array<std::uint32_t, 4>>(row);
  if (view[0] <= longest_inline) return {bytes_at(row, sizeof(view)) + sizeof(view[0]), view[0]};
  return {static_cast<const char*>(array_->buffers[2 + view[2]]) + view[3], view[0]};
}

// The digits of a little-endian integer in two's complement, by long division.
std::string ArrowValues::decimal_text(std::size_t row) const {
  std::vector<std::uint32_t> limbs(type_.bytes / 4);
  std::memcpy(limbs.data(), bytes_at(row, type_.bytes), type_.bytes);
  const bool negative = limbs.back() >> 31 != 0;
  for (std::uint32_t carry = 1; std::uint32_t& limb : limbs) {
    if (!negative) break;
    limb = ~limb + carry;
    if (limb != 0) carry = 0;
  }
  std::string text(std::max(-type_.scale, 0), '0');
  for (int place = 0; place <= type_.scale || place == 0 || !limbs.empty(); ++place) {
    std::uint64_t rest = 0;
    for (std::size_t i = limbs.size(); i-- > 0;) {
      rest = rest << 32 | limbs[i];
      limbs[i] = static_cast<std::uint32_t>(rest / 10);
      rest %= 10;
    }
    while (!limbs.empty() && limbs.back() == 0) limbs.pop_back();
    if (place > 0 && place == type_.scale) text += '.';
    text += static_cast<char>('0' + rest);
  }
  if (negative) text += '-';
  return {text.rbegin(), text.rend()};
}

// In UTC, which needs no table of time zones.
std::string ArrowValues::time_text(std::size_t row) const {
  const auto [days, ticks] = divided(integer(row), type_.ticks_in_a_day);
  std::string day = days == 0 ? "1970-01-01" : date_text(static_cast<double>(days));
  if (type_.kind == ArrowKind::date) return day;
  const std::int64_t ticks_in_a_second =
      std::max<std::int64_t>(type_.ticks_in_a_day / seconds_in_a_day, 1);
  const std::int64_t seconds = type_.ticks_in_a_day < seconds_in_a_day
                                   ? ticks * (seconds_in_a_day / type_.ticks_in_a_day)
                                   : ticks / ticks_in_a_second;
  std::string time =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3'600, seconds / 60 % 60, seconds % 60);
  if (ticks_in_a_second > 1)
    time += '.' + std::to_string(ticks_in_a_second + ticks % ticks_in_a_second).substr(1);
  return type_.kind == ArrowKind::time ? time : day + ' ' + time;
}

std::string ArrowValues::list_text(std::size_t row) const {
  const ArrowValues items(*schema_->children[0], *array_->children[0]);
  const auto start_of = [this](std::size_t index) {
    return type_.bytes > 0 ? static_cast<std::size_t>(integer(index))
                           : (array_->offset + index) * type_.list_size;
  };
  const ArrowKind kind = items.type().kind;
  const bool has_strings = kind == ArrowKind::string || kind == ArrowKind::string_view;
  std::string list = "[";
  for (std::size_t i = start_of(row), end = start_of(row + 1); i < end; ++i) {
    const std::string item = items.text(i);
    if (list.size() > 1) list += ',';
    list += item.empty() ? "null" : has_strings ? quoted_item(item) : item;
  }
  return list + ']';
}

std::string ArrowValues::text(std::size_t row) const {
  if (is_null(row)) return "";
  switch (type_.kind) {
    case ArrowKind::bits:
      return bit(array_->buffers[1], row) ? "true" : "false";
    case ArrowKind::bool8:
      return integer(row) != 0 ? "true" : "false";
    case ArrowKind::integer:
      return type_.is_signed ? std::to_string(integer(row))
                             : std::to_string(static_cast<std::uint64_t>(integer(row)));
    case ArrowKind::real:
    case ArrowKind::duration:
      if (std::isnan(number(row))) return "";
      return type_.bytes == 8 ? number_text(number(row))
                              : fmt::format("{}", static_cast<float>(number(row)));
    case ArrowKind::decimal:
      return decimal_text(row);
    case ArrowKind::string:
    case ArrowKind::string_view:
      return std::string(string(row));
    case ArrowKind::uuid:
      return uuid_text({bytes_at(row, type_.bytes), static_cast<std::size_t>(type_.bytes)});
    case ArrowKind::date:
    case ArrowKind::time:
    case ArrowKind::timestamp:
      return time_text(row);
    case ArrowKind::period:
      return period_text(integer(row), type_.period);
    case ArrowKind::list:
      return list_text(row);
    case ArrowKind::null:
    case ArrowKind::nested:
    case ArrowKind::unknown:
      break;
  }
  return "";
}

}  // namespace vnet
