#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/data/table/dates.hpp"

namespace vnet {

/// What a date says beyond its place in time. Each part has one input for each of its levels.
enum class CalendarPart : std::uint8_t { week, month, day, weekday, hour, month_end, minute };
inline constexpr Names<CalendarPart, 7> calendar_part_names{
    {"week", "month", "day", "weekday", "hour", "month_end", "minute"}};

[[nodiscard]] constexpr std::size_t levels_of(CalendarPart part) {
  return std::array<std::size_t, 7>{52, 12, 31, 7, 24, 2, 12}.at(static_cast<std::size_t>(part));
}

// The arithmetic of dates serves a `double` and a value in an ONNX graph alike. The C export states
// it again.

/// How far through its year, its week and its day a date is, each from 0 to 1.
template <class Real>
[[nodiscard]] std::array<Real, 3> cycle_phases(const Real& days) {
  using std::floor;
  const auto fraction = [](const Real& x) { return x - floor(x); };
  return {fraction(days / days_in_a_year), fraction(floor(days) / 7.0), fraction(days)};
}

/// Days since the last first of March. The Gregorian calendar repeats after 146,097 days.
template <class Real>
[[nodiscard]] Real day_of_year(const Real& day) {
  using std::floor;
  const Real shifted = day + 719'468.0;
  const Real of_era = shifted - 146'097.0 * floor(shifted / 146'097.0);
  const Real year = floor(
      (of_era - floor(of_era / 1'460.0) + floor(of_era / 36'524.0) - floor(of_era / 146'096.0)) /
      365.0);
  return of_era - 365.0 * year - floor(year / 4.0) + floor(year / 100.0);
}

/// The month, from 0 for March, and the day of that month, from 0.
template <class Real>
[[nodiscard]] std::array<Real, 2> month_and_day(const Real& day) {
  using std::floor;
  const Real of_year = day_of_year(day);
  const Real month = floor((5.0 * of_year + 2.0) / 153.0);
  return {month, of_year - floor((153.0 * month + 2.0) / 5.0)};
}

/// Levels count from 0. The year starts in March, so that a leap day moves nothing, and a week from
/// Monday to Sunday goes by its Thursday.
template <class Real>
[[nodiscard]] Real calendar_level(CalendarPart part, const Real& days) {
  using std::clamp, std::floor;
  const Real day = floor(days);
  const Real weekday = day + 3.0 - 7.0 * floor((day + 3.0) / 7.0);
  const Real hours = (days - day) * 24.0 + 1e-6;  // A full hour may have been rounded down.
  const auto within_levels = [&](const Real& level) -> Real {
    return clamp(level, 0.0, static_cast<double>(levels_of(part) - 1));
  };
  switch (part) {
    case CalendarPart::week:
      return within_levels(floor(day_of_year(day - weekday + 3.0) / 7.0));
    case CalendarPart::month:
      return within_levels(month_and_day(day)[0]);
    case CalendarPart::day:
      return within_levels(month_and_day(day)[1]);
    case CalendarPart::weekday:
      return within_levels(weekday);
    case CalendarPart::month_end:
      return within_levels(1.0 - month_and_day<Real>(day + 1.0)[1]);
    case CalendarPart::minute:
      return within_levels(floor((hours - floor(hours)) * 12.0));
    case CalendarPart::hour:
      break;
  }
  return within_levels(floor(hours));
}

/// The same as an index, which is valid even for a date so far off that the arithmetic overflows.
[[nodiscard]] inline std::size_t level_of(CalendarPart part, double days) {
  const double level = calendar_level(part, days);
  return std::isnan(level) ? 0 : static_cast<std::size_t>(level);
}

/// The parts that these dates resolve, and of which they cover a whole cycle.
[[nodiscard]] std::vector<CalendarPart> calendar_for(std::span<const double> days);

/// The days by which the clock of a column of dates is ahead of UTC.
[[nodiscard]] inline double calendar_shift(const Notation& notation) {
  return notation.utc_offset.value_or(0) / 1'440.0;
}

/// Whether numbers of this range can be years, whole or with a fraction.
[[nodiscard]] constexpr bool can_be_years(double lowest, double highest) {
  return lowest >= 1'500 && highest < 2'200;
}

/// The median gap between different times, which are sorted. 0 if there is only one.
[[nodiscard]] double usual_step(std::span<const double> times);

}  // namespace vnet
