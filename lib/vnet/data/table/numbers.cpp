#include "vnet/data/table/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

bool strip_minus(std::string_view& text) {
  return strip_prefix(text, "-") || strip_prefix(text, "−") || strip_prefix(text, "－");
}

bool is_unit(std::string_view character) {
  utf8proc_int32_t point = -1;
  utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(character.data()),
                   std::ssize(character), &point);
  return point == '%' || (point > 0 && utf8proc_category(point) == UTF8PROC_CATEGORY_SC);
}

// Takes a currency or percent sign off either end.
std::string_view strip_unit(std::string_view& text) {
  if (text.empty()) return {};
  const auto continues = [&](std::size_t at) {
    return at < text.size() && (text[at] & 0xc0) == 0x80;
  };
  std::size_t first_end = 1;
  while (continues(first_end)) ++first_end;
  std::size_t last_start = text.size() - 1;
  while (last_start > 0 && continues(last_start)) --last_start;

  if (const std::string_view first = text.substr(0, first_end); is_unit(first)) {
    text = trim(text.substr(first_end));
    return first;
  }
  if (const std::string_view last = text.substr(last_start); is_unit(last)) {
    text = trim(text.substr(0, last_start));
    return last;
  }
  return {};
}

bool strip_brackets(std::string_view& text) {
  if (text.size() <= 2 || text.front() != '(' || text.back() != ')') return false;
  text = trim(text.substr(1, text.size() - 2));
  return true;
}

// The length of a mark between groups of digits at the start of `text`, or 0.
std::size_t group_mark(std::string_view text, char decimal) {
  constexpr std::array<std::string_view, 6> marks{" ", "\u00a0", "\u202f", "\u2009", "'", "’"};
  if (text.starts_with(decimal == '.' ? ',' : '.')) return 1;
  const auto* const mark =
      std::ranges::find_if(marks, [&](auto known) { return text.starts_with(known); });
  return mark == marks.end() ? 0 : mark->size();
}

// Groups have three digits. The first may be shorter and, as in India's 12,34,567, so may those
// between it and the last.
std::optional<double> read_with(std::string_view text, char decimal) {
  const auto take_digits = [&](std::string& into) {
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    into += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  std::string plain;
  const std::size_t lead = take_digits(plain);
  std::size_t group = 3;
  while (const std::size_t mark = group_mark(text, decimal)) {
    const bool indian = group == 2 && text.front() == ',';
    if (lead == 0 || lead > 3 || plain.front() == '0' || (group != 3 && !indian))
      return std::nullopt;
    text.remove_prefix(mark);
    group = take_digits(plain);
  }
  if (group != 3) return std::nullopt;
  if (text.starts_with(decimal)) {
    plain += '.';
    text.remove_prefix(1);
  }
  if (plain.empty()) return std::nullopt;
  return plain_number(plain.append(text));
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  if (text.size() > 1 && text.front() == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value + 0.0;  // -0 is 0
}

bool is_zero_padded(std::string_view text) {
  return text.size() > 1 && text.front() == '0' && std::ranges::all_of(text, is_digit);
}

bool is_long_integer(std::string_view text) {
  constexpr std::size_t exact_digits = 15;
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.size() > exact_digits && std::ranges::all_of(text, is_digit);
}

bool looks_like_a_code(std::string_view text) {
  const auto* const mark = std::ranges::find_if_not(text, is_digit);
  return mark != text.begin() && text.end() - mark > 1 && (*mark == 'E' || *mark == 'e') &&
         std::all_of(mark + 1, text.end(), is_digit);
}

std::optional<WrittenNumber> read_number(std::string_view text) {
  if (text.empty() || (text.front() >= 'A' && text.front() <= 'z')) return std::nullopt;
  // Accountants write a loss as (12.5) or $(12.5), and some ledgers as 12.5-.
  bool negative = strip_brackets(text) || strip_minus(text);
  if (!negative) strip_prefix(text, "+");
  WrittenNumber number;
  number.unit = strip_unit(text);
  // Their zero is "$ -".
  if (text == "-" && !number.unit.empty() && number.unit != "%") text = "0";
  if (!negative && !number.unit.empty()) negative = strip_brackets(text) || strip_minus(text);
  if (!negative && text.ends_with('-') && text.find_first_of(".,") != std::string_view::npos) {
    negative = true;
    text.remove_suffix(1);
  }
  const std::string digits = narrowed(text);
  number.with_decimal_point = read_with(digits, '.');
  number.with_decimal_comma = read_with(digits, ',');
  if (!number.with_decimal_point && !number.with_decimal_comma) return std::nullopt;
  for (auto* const value : {&number.with_decimal_point, &number.with_decimal_comma}) {
    if (*value && negative) *value = 0.0 - **value;
  }
  return number;
}

std::string number_text(double value) { return fmt::format("{}", value); }

}  // namespace vnet
