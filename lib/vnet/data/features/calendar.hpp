#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "vnet/core/names.hpp"

namespace vnet {

/// What a date says beyond its place in time. Each part has one input for each of its levels.
enum class CalendarPart : std::uint8_t { week, month, day, weekday, hour };
inline constexpr Names<CalendarPart, 5> calendar_part_names{
    {"week", "month", "day", "weekday", "hour"}};

[[nodiscard]] constexpr std::size_t levels_of(CalendarPart part) {
  return std::array<std::size_t, 5>{52, 12, 31, 7, 24}.at(static_cast<std::size_t>(part));
}

/// From 0. The year starts in March, so that a leap day moves nothing, and a week from Monday to
/// Sunday goes by its Thursday. The exporters state the same arithmetic.
[[nodiscard]] std::size_t level_of(CalendarPart part, double days);

/// The parts that these dates resolve, and of which they cover a whole cycle.
[[nodiscard]] std::vector<CalendarPart> calendar_for(std::span<const double> days);

/// The median gap between different times, which are sorted. 0 if there is only one.
[[nodiscard]] double usual_step(std::span<const double> times);

}  // namespace vnet
