#include "vnet/data/table/date_format.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <span>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

constexpr std::string_view blanks = " \t\n\v\f\r";

// The place in the list of the name that the text starts with, in full or in three letters.
std::optional<int> take_name(std::string_view& text, std::span<const std::string_view> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const std::string_view name : {names[i], names[i].substr(0, 3)}) {
      if (ascii_lower(text.substr(0, name.size())) != name) continue;
      text.remove_prefix(name.size());
      return static_cast<int>(i);
    }
  }
  return std::nullopt;
}

// The conversions that stand for several others.
std::string_view expansion_of(char conversion) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> expansions{
      {{"c", "%a %b %e %H:%M:%S %Y"},
       {"Dx", "%m/%d/%y"},
       {"F", "%Y-%m-%d"},
       {"r", "%I:%M:%S %p"},
       {"R", "%H:%M"},
       {"TX", "%H:%M:%S"},
       {"nt", " "}}};
  for (const auto& [letters, format] : expansions) {
    if (letters.find(conversion) != std::string_view::npos) return format;
  }
  return {};
}

class FormatReader {
 public:
  explicit FormatReader(std::string_view text) : rest_(text) {}

  bool read(std::string_view format) {
    for (std::size_t at = 0; at < format.size(); ++at) {
      if (blanks.find(format[at]) != std::string_view::npos) {
        skip_while_in(blanks);
      } else if (format[at] != '%') {
        if (!take(format[at])) return false;
      } else {
        wants_padding_ = !format.substr(at).starts_with("%-");
        // Other flags, widths and the modifiers E and O only matter to writing, or in other
        // locales.
        at = format.find_first_not_of("_-^#0123456789EO", at + 1);
        if (at == std::string_view::npos || !convert(format[at])) return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::optional<FormattedDate> date() const {
    const std::optional<double> days = day();
    if (!days) return std::nullopt;
    const int hour =
        hour_of_twelve_ ? *hour_of_twelve_ % 12 + 12 * half_of_day_.value_or(0) : hour_.value_or(0);
    const int seconds = hour * 3600 + minute_.value_or(0) * 60 + second_.value_or(0) - zone_;
    return FormattedDate{*days, seconds + static_cast<double>(unix_seconds_), is_padded_, rest_};
  }

 private:
  using Field = std::optional<int>;

  bool convert(char conversion) {
    constexpr std::array<std::string_view, 7> weekdays{"sunday",   "monday", "tuesday", "wednesday",
                                                       "thursday", "friday", "saturday"};
    constexpr std::array<std::string_view, 2> halves{"am", "pm"};
    Field unused;
    // clang-format off
    switch (conversion) {
      case '%': return take('%');
      case 'a': case 'A': return (weekday_ = take_name(rest_, weekdays)).has_value();
      case 'b': case 'B': case 'h': return (month_ = take_month(rest_)).has_value();
      case 'p': return (half_of_day_ = take_name(rest_, halves)).has_value();
      case 'C': return number(century_, 0, 99);
      case 'd': case 'e': return number(day_, 1, 31);
      case 'g': return number(unused, 0, 99);
      case 'G': return number(unused, 0, 9999);
      case 'H': case 'k': return number(hour_, 0, 23);
      case 'I': case 'l': return number(hour_of_twelve_, 1, 12);
      case 'j': return number(day_of_year_, 1, 366);
      case 'm': return number(month_, 1, 12);
      case 'M': return number(minute_, 0, 59);
      case 'S': return number(second_, 0, 61);
      case 'u': return number(weekday_, 1, 7);
      case 'U': return number(week_from_sunday_, 0, 53);
      case 'V': return number(unused, 0, 53);
      case 'w': return number(weekday_, 0, 6);
      case 'W': return number(week_from_monday_, 0, 53);
      case 'y': return number(short_year_, 0, 99);
      case 'Y': return number(year_, 0, 9999);
      case 's': return unix_time();
      case 'z': return zone();
      case 'Z': return zone_name();
      default: return !expansion_of(conversion).empty() && read(expansion_of(conversion));
    }
    // clang-format on
  }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_while_in(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  [[nodiscard]] bool is_at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

  int take_digit() {
    const int digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  // It ends where one more digit would be sure to pass the highest value.
  bool number(Field& field, int lowest, int highest) {
    skip_while_in(blanks);
    if (!is_at_digit()) return false;
    int value = 0;
    int room = highest;
    for (; room > 0 && value * 10 <= highest && is_at_digit(); room /= 10)
      value = value * 10 + take_digit();
    is_padded_ = is_padded_ && (room == 0 || !wants_padding_);
    field = value;
    return value >= lowest && value <= highest;
  }

  bool unix_time() {
    if (!is_at_digit()) return false;
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), unix_seconds_);
    rest_.remove_prefix(end - rest_.data());
    return error == std::errc{};
  }

  bool zone() {
    skip_while_in(blanks);
    if (take('Z')) return true;
    const int sign = take('+') ? 1 : -static_cast<int>(take('-'));
    int value = 0;
    int digits = 0;
    for (; digits < 4 && is_at_digit(); ++digits) {
      value = value * 10 + take_digit();
      if (digits == 1) take(':');
    }
    if (digits == 2) value *= 100;
    zone_ = sign * (value / 100 * 3600 + value % 100 * 60);
    return sign != 0 && (digits == 2 || digits == 4) && value % 100 < 60;
  }

  // Names of zones are ambiguous, so they count for nothing.
  bool zone_name() {
    skip_while_in(blanks);
    rest_.remove_prefix(std::min(rest_.find_first_of(blanks), rest_.size()));
    return true;
  }

  [[nodiscard]] int year() const {
    if (year_) return *year_;
    if (century_) return *century_ * 100 + short_year_.value_or(0);
    return short_year_ ? *short_year_ + (*short_year_ < 69 ? 2000 : 1900) : 1970;
  }

  [[nodiscard]] std::optional<double> day() const {
    const Field week = week_from_monday_ ? week_from_monday_ : week_from_sunday_;
    if ((month_ && day_) || !(day_of_year_ || (week && weekday_)))
      return day_number(year(), month_.value_or(1), day_.value_or(1));
    const std::chrono::sys_days new_year = std::chrono::year(year()) / 1 / 1;
    const std::chrono::weekday first(week_from_monday_ ? 1 : 0);
    // Week 1 starts on the year's first Sunday or Monday.
    const std::chrono::sys_days found =
        day_of_year_ ? new_year + std::chrono::days(*day_of_year_ - 1)
                     : new_year + (first - std::chrono::weekday(new_year)) +
                           std::chrono::weeks(week.value_or(1) - 1) +
                           (std::chrono::weekday(weekday_.value_or(0)) - first);
    if (std::chrono::year_month_day(found).year() != std::chrono::year(year())) return std::nullopt;
    return static_cast<double>(found.time_since_epoch().count());
  }

  std::string_view rest_;
  Field year_, century_, short_year_, month_, day_, day_of_year_;
  Field week_from_sunday_, week_from_monday_, weekday_;
  Field hour_, hour_of_twelve_, half_of_day_, minute_, second_;
  int zone_ = 0;
  std::int64_t unix_seconds_ = 0;
  bool wants_padding_ = true;
  bool is_padded_ = true;
};

}  // namespace

std::optional<FormattedDate> scan_date(std::string_view text, std::string_view format) {
  FormatReader reader(text);
  return reader.read(format) ? reader.date() : std::nullopt;
}

std::optional<double> day_number(int year, int month, int day) {
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<int> take_month(std::string_view& text) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::optional<int> place = take_name(text, months);
  return place ? std::optional(*place + 1) : std::nullopt;
}

}  // namespace vnet
