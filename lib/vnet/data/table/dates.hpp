#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "vnet/data/table/conventions.hpp"

// A date is a number of days since 1970-01-01 UTC, with the time of day as its fraction.
namespace vnet {

/// The orders in which a date's three numbers can come, as strptime formats.
inline constexpr std::array<std::string_view, 3> date_orders{"%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y"};

/// What a text means in each of `date_orders`. One that names its month, or starts with a full
/// year, means the same in all.
using DateReadings = std::array<std::optional<double>, date_orders.size()>;

/// Whether a text means the same in every order.
[[nodiscard]] inline bool is_certain(const DateReadings& readings) {
  return readings[0] == readings[1] && readings[1] == readings[2];
}

/// A glance at its marks, which tells that it needs no order.
[[nodiscard]] inline bool starts_with_iso_date(std::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-';
}

[[nodiscard]] std::optional<DateReadings> read_date(std::string_view text);

/// Also what `read_date` leaves: a weekday in front, a month, a quarter or a week alone, a time
/// alone, and the stamps of logs.
[[nodiscard]] std::optional<DateReadings> read_any_date(std::string_view text);

/// A month's name with two digits, as in `Jan-95`. The digits may be a year or a day.
struct NamedMonth {
  int month, digits;
};
[[nodiscard]] std::optional<NamedMonth> read_named_month(std::string_view text);

/// The first day of a year that is written alone, in four digits.
[[nodiscard]] std::optional<double> read_year(std::string_view text);

/// The strptime format of a text such as `31.01.24`, in one of `date_orders`.
[[nodiscard]] std::string format_of_date(std::string_view text, std::size_t order);
/// Which of `date_orders` a strptime format has, if any.
[[nodiscard]] std::optional<std::size_t> order_of_format(std::string_view format);

/// Formats that strptime lacks or reads by the local clock: counts of some unit since some day.
inline constexpr const char* unix_seconds_format = "%s";
inline constexpr const char* unix_milliseconds_format = "%Q";
inline constexpr const char* excel_days_format = "excel";

/// Reads a text by a strptime format, or by one of those.
[[nodiscard]] std::optional<double> read_date_as(const std::string& text,
                                                 const std::string& format);

/// Whether a format writes just this text for a day of the last or the next two centuries.
[[nodiscard]] bool is_date_in_format(const std::string& text, const std::string& format);

/// The kind of zone of a text that was read as a date. None is set if it has no time of day.
[[nodiscard]] Zones zone_of_time(std::string_view text);

/// The minutes by which a time's zone is ahead of UTC.
[[nodiscard]] int utc_offset_of(std::string_view text);

/// The day and the time to the second, as ISO 8601 writes them. With an offset they are in that
/// zone.
[[nodiscard]] std::string moment_text(double days, std::optional<int> utc_offset);

/// The day, as ISO 8601 writes it; on the first day of 1970, the time.
[[nodiscard]] std::string date_text(double days);

inline constexpr double days_in_a_year = 365.2425;

}  // namespace vnet
