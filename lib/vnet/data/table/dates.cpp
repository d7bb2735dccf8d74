#include "vnet/data/table/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "vnet/core/math.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/date_format.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

namespace chrono = std::chrono;

constexpr double seconds_per_day = 86'400;

chrono::sys_days day_of(double days) {
  return chrono::sys_days(chrono::days(static_cast<long>(std::floor(days))));
}

// One of the three parts of a date.
struct Part {
  int value = 0;
  std::size_t digits = 0;  // 0 for a month's name

  [[nodiscard]] bool is_short() const { return digits == 1 || digits == 2; }
  // Two digits are 1969 to 2068, as in POSIX.
  [[nodiscard]] int as_year() const {
    return digits == 4 ? value : value + (value < 69 ? 2000 : 1900);
  }
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  bool skip(std::string_view word) {
    if (ascii_lower(rest_.substr(0, word.size())) != word) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view skip_any(std::string_view characters) {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(run.size());
    return run;
  }

  std::optional<Part> digits(std::size_t most) {
    Part part;
    for (; part.digits < most && !rest_.empty() && is_digit(rest_.front());
         rest_.remove_prefix(1)) {
      part = {part.value * 10 + (rest_.front() - '0'), part.digits + 1};
    }
    return part.digits > 0 ? std::optional(part) : std::nullopt;
  }

  std::optional<Part> date_part() {
    if (const auto number = digits(4)) return number;
    const std::optional<int> month = take_month(rest_);
    return month ? std::optional(Part{*month, 0}) : std::nullopt;
  }

  // What follows the day, in seconds from its start in UTC.
  std::optional<double> time_of_day() {
    if (at_end()) return 0;
    if (!skip("t") && skip_any(", ").empty()) return std::nullopt;
    const auto hour = digits(2);
    const auto minute = skip(":") ? digits(2) : std::nullopt;
    if (!hour || !minute || hour->value > 24 || minute->value > 59) return std::nullopt;
    double seconds = minute->value * 60 + (skip(":") ? digits(2).value_or(Part{}).value : 0);
    if (skip(".") || skip(",")) {
      const Part fraction = digits(9).value_or(Part{});
      seconds += fraction.value / math::whole_power(10, fraction.digits);
    }
    skip_any(" \u202f");
    int hours = hour->value;
    if (skip("am")) hours %= 12;
    if (skip("pm")) hours = hours % 12 + 12;
    seconds += hours * 3600 - zone_offset();
    return at_end() ? std::optional(seconds) : std::nullopt;
  }

  int zone_offset() {
    skip_any(" ");
    if (!skip("z") && !skip("utc")) skip("gmt");
    const int sign = skip("+") ? 1 : -static_cast<int>(skip("-"));
    if (sign == 0) return 0;
    const int hours = digits(2).value_or(Part{}).value;
    skip(":");
    return sign * (hours * 3600 + digits(2).value_or(Part{}).value * 60);
  }

 private:
  std::string_view rest_;
};

std::optional<double> in_order(const Part& year, const Part& month, const Part& day) {
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || !day.is_short())
    return std::nullopt;
  return day_number(year.as_year(), month.value, day.value);
}

// A format takes any number for a year, but 10-12 is a range and 1001-02 a code.
bool is_plausible(double days, int first_year = 1500) {
  return days >= day_number(first_year, 1, 1) && days < day_number(2200, 1, 1);
}

struct CountFormat {
  std::string_view format;
  double per_day;
  double at_1970;
};

// Excel counts a 29 February 1900, so only its days after that one are right.
constexpr std::array<CountFormat, 3> count_formats{
    {{unix_seconds_format, seconds_per_day, 0},
     {unix_milliseconds_format, 1e3 * seconds_per_day, 0},
     {excel_days_format, 1, 25'569}}};

// A time alone, or with a day that has no year, as in a timetable's "01:10 22 Mar".
std::optional<double> time_alone(std::string_view text) {
  const std::size_t space = text.find(' ');
  const bool names_day = space != std::string_view::npos && text.find(':') < space &&
                         read_date(std::string(text.substr(space + 1)) + " 2000");
  const auto seconds =
      Scanner(" " + std::string(names_day ? text.substr(0, space) : text)).time_of_day();
  if (!seconds || *seconds < 0 || *seconds > seconds_per_day) return std::nullopt;
  return *seconds / seconds_per_day;
}

// The first day of 2024Q1, Q1 2024 or 2024-W05.
std::optional<double> start_of_period(std::string_view text) {
  Scanner scanner(text);
  Part year = scanner.digits(4).value_or(Part{});
  scanner.skip_any("-/ ");
  const bool is_week = year.digits > 0 && scanner.skip("w");
  if (!is_week && !scanner.skip("q")) return std::nullopt;
  const int number = scanner.digits(is_week ? 2 : 1).value_or(Part{}).value;
  scanner.skip_any("-/ ");
  if (year.digits == 0) year = scanner.digits(4).value_or(Part{});
  if (year.digits != 4 || !scanner.at_end()) return std::nullopt;
  if (!is_week) return day_number(year.value, 3 * number - 2, 1);
  // The first week is the one with the fourth of January.
  const std::optional<double> fourth = day_number(year.value, 1, 4);
  if (!fourth || number < 1 || number > 53) return std::nullopt;
  return *fourth + 1 - chrono::weekday(day_of(*fourth)).iso_encoding() + 7 * (number - 1);
}

}  // namespace

std::optional<DateReadings> read_date(std::string_view text) {
  constexpr std::size_t shortest = 6;
  constexpr std::size_t longest = 48;
  if (text.size() < shortest || text.size() > longest) return std::nullopt;
  Scanner scanner(text);
  const auto a = scanner.date_part();
  if (!a) return std::nullopt;
  const std::string_view first_mark = scanner.skip_any("-/. ");
  const auto b = scanner.date_part();
  const std::string_view second_mark = scanner.skip_any("-/., ");
  const auto c = scanner.date_part();
  const auto seconds = scanner.time_of_day();
  if (!b || !c || !seconds) return std::nullopt;

  const bool named = a->digits == 0 || b->digits == 0;
  // 1.2.10 is a version, and 10 11 12 a list.
  const bool version = first_mark == "." && a->digits + b->digits + c->digits < 6;
  if (!named &&
      (first_mark != second_mark || first_mark.size() != 1 || first_mark == " " || version)) {
    return std::nullopt;
  }
  DateReadings readings{in_order(*a, *b, *c), in_order(*c, *b, *a), in_order(*c, *a, *b)};
  if (a->digits == 4) {
    readings.fill(in_order(*a, *b, *c));
  } else if (named) {
    readings.fill(a->digits == 0 ? in_order(*c, *a, *b) : in_order(*c, *b, *a));
  }
  for (auto& reading : readings) {
    if (reading) *reading += *seconds / seconds_per_day;
  }
  if (readings == DateReadings{}) return std::nullopt;
  return readings;
}

std::optional<double> read_date_as(const std::string& text, const std::string& format) {
  if (const auto* const unit = std::ranges::find(count_formats, format, &CountFormat::format);
      unit != count_formats.end()) {
    const double days = plain_number(text).value_or(HUGE_VAL) / unit->per_day - unit->at_1970;
    return is_plausible(days) ? std::optional(days) : std::nullopt;
  }
  const std::optional<FormattedDate> date = scan_date(text, format);
  // A format for the day also serves for cells that go on with a time.
  const std::optional<double> rest = date ? Scanner(date->rest).time_of_day() : std::nullopt;
  if (!date || !rest) return std::nullopt;
  return date->days + (date->seconds + *rest) / seconds_per_day;
}

std::optional<DateReadings> read_any_date(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (auto readings = read_date(text);
      readings || text.size() > longest || std::ranges::none_of(text, is_digit))
    return readings;
  const auto certain = [](double days) { return DateReadings{days, days, days}; };
  if (const auto time = time_alone(text)) return certain(*time);
  // Monthly series go back further than the POSIX years of two digits, which start in 1969.
  if (const auto named = read_named_month(text))
    return certain(
        day_number(named->digits + (named->digits < 40 ? 2000 : 1900), named->month, 1).value());
  std::string rest(text);
  if (const auto days = start_of_period(text); days && is_plausible(*days)) return certain(*days);

  if (const std::optional<FormattedDate> weekday = scan_date(text, "%a")) {
    const std::string_view after = weekday->rest;
    rest = trim(after.substr(std::min(after.find_first_not_of(".,"), after.size())));
  }
  for (const std::string_view ordinal : {"st", "nd", "rd", "th"}) {
    const std::size_t at = rest.find(ordinal);
    if (at != std::string::npos && at > 0 && is_digit(rest[at - 1])) rest.erase(at, 2);
  }
  if (auto readings = read_date(rest)) return readings;

  // It is slow to find that no month is named, and no name has fewer letters.
  const bool may_name_month = std::ranges::count_if(rest, is_letter) >= 3;
  for (const std::string_view format : {"%Y-%m",
                                        "%Y/%m",
                                        "%m/%Y",
                                        "%m-%Y",
                                        "%b %Y",
                                        "%b-%Y",
                                        "%b, %Y",
                                        "%Y %b",
                                        "%Y-%b",
                                        "%Y%m%dT%H%M%S%z",
                                        "%Y%m%dT%H%M%S",
                                        "%Y%m%dT%H%M",
                                        "%Y%m%d %H:%M:%S",
                                        "%b %d %H:%M:%S %Y",
                                        "%b %d %H:%M:%S %z %Y",
                                        "%b %d %H:%M:%S UTC %Y",
                                        "%d/%b/%Y:%H:%M:%S %z",
                                        "[%d/%b/%Y:%H:%M:%S %z]",
                                        "%Y年%m月%d日",
                                        "%Y年%m月"}) {
    const bool names_month = format.find("%b") != std::string_view::npos;
    if (names_month && !may_name_month) continue;
    const std::optional<double> days = read_date_as(rest, std::string(format));
    if (days && (names_month ? is_plausible(*days, 1000) : is_plausible(*days)))
      return certain(*days);
  }
  return std::nullopt;
}

std::optional<NamedMonth> read_named_month(std::string_view text) {
  Scanner scanner(text);
  const std::optional<Part> month = scanner.date_part();
  if (!month || month->digits > 0) return std::nullopt;
  const std::string_view mark = scanner.skip_any("-/ '");
  const Part number = scanner.digits(2).value_or(Part{});
  // "Mar 12" is a day.
  if (number.digits != 2 || !scanner.at_end() || (mark == " " && number.value <= 31))
    return std::nullopt;
  return NamedMonth{month->value, number.value};
}

std::optional<double> read_year(std::string_view text) {
  Scanner scanner(text);
  const std::optional<double> days = day_number(scanner.digits(4).value_or(Part{}).value, 1, 1);
  return scanner.at_end() && days && is_plausible(*days) ? days : std::nullopt;
}

std::string format_of_date(std::string_view text, std::size_t order) {
  std::string format(date_orders.at(order));
  Scanner scanner(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
  bool has_full_year = false;
  for (int part = 0; part < 3; ++part) {
    has_full_year = scanner.digits(4).value_or(Part{}).digits == 4 || has_full_year;
    const std::string_view mark = scanner.skip_any("-/.");
    if (part == 0 && !mark.empty()) std::ranges::replace(format, '/', mark.front());
  }
  if (!has_full_year) std::ranges::replace(format, 'Y', 'y');
  return format;
}

std::optional<std::size_t> order_of_format(std::string_view format) {
  std::string plain = ascii_lower(format.substr(0, date_orders.front().size()));
  std::ranges::replace_if(plain, [](char c) { return c == '.' || c == '-'; }, '/');
  const auto* const found = std::ranges::find(date_orders, plain, ascii_lower);
  return found == date_orders.end() ? std::nullopt
                                    : std::optional<std::size_t>(found - date_orders.begin());
}

bool is_date_in_format(const std::string& text, const std::string& format) {
  // Fewer digits, as those of a year alone, are too often something else.
  constexpr std::size_t fewest_digits = 6;
  const std::optional<double> days = read_date_as(text, format);
  if (text.size() < fewest_digits || !days || !is_plausible(*days, 1800)) return false;
  // A format also reads 2024131 as %Y%m%d.
  const std::optional<FormattedDate> date = scan_date(text, format);
  return date && date->is_padded && date->rest.empty();
}

Zones zone_of_time(std::string_view text) {
  constexpr std::size_t compact_date = 8;
  const bool is_compact = text.size() > compact_date && text[compact_date] == 'T';
  const std::size_t time = is_compact ? compact_date + 1 : text.find(':');
  if (time == std::string_view::npos) return {};
  Scanner scanner(text.substr(time));
  scanner.skip_any("0123456789:.,");
  if (scanner.at_end()) return {.none = true};
  scanner.skip_any(" \u202f");
  if (scanner.skip("am") || scanner.skip("pm")) scanner.skip_any(" ");
  const bool names_utc = scanner.skip("z") || scanner.skip("utc") || scanner.skip("gmt");
  if (scanner.skip_any("+-").empty()) return {.none = !names_utc, .utc = names_utc};
  const bool is_zero =
      scanner.skip_any("0123456789:").find_first_not_of("0:") == std::string_view::npos;
  return {.utc = is_zero, .other = !is_zero};
}

int utc_offset_of(std::string_view text) {
  return zone_of_time(text).other ? Scanner(text.substr(text.find_last_of("+-"))).zone_offset() / 60
                                  : 0;
}

std::string moment_text(double days, std::optional<int> utc_offset) {
  const int offset = utc_offset.value_or(0);
  const double seconds = std::round(days * seconds_per_day) + 60 * offset;
  const double day = std::floor(seconds / seconds_per_day);
  const auto of_day = static_cast<int>(seconds - day * seconds_per_day);
  std::string text = fmt::format("{}{:02}:{:02}:{:02}", day == 0 ? "" : date_text(day) + ' ',
                                 of_day / 3'600, of_day / 60 % 60, of_day % 60);
  if (utc_offset)
    text += fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', std::abs(offset) / 60,
                        std::abs(offset) % 60);
  return text;
}

std::string date_text(double days) {
  if (days >= 0 && days < 1) {
    const long minutes = std::lround(days * seconds_per_day) / 60;
    return fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
  }
  const chrono::year_month_day date(day_of(days));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

}  // namespace vnet
