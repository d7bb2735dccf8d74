#include "vnet/data/features/calendar.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

double modulo(double value, double divisor) {
  return value - divisor * std::floor(value / divisor);
}

// Days since the last first of March. The Gregorian calendar repeats after 146,097 days.
double day_of_year(double day) {
  const double of_era = modulo(day + 719'468, 146'097);
  const double year = std::floor((of_era - std::floor(of_era / 1'460) +
                                  std::floor(of_era / 36'524) - std::floor(of_era / 146'096)) /
                                 365);
  return of_era - 365 * year - std::floor(year / 4) + std::floor(year / 100);
}

double unbounded_level(CalendarPart part, double days) {
  const double day = std::floor(days);
  const double weekday = modulo(day + 3, 7);
  const double month = std::floor((5 * day_of_year(day) + 2) / 153);
  switch (part) {
    case CalendarPart::week:
      return std::floor(day_of_year(day - weekday + 3) / 7);
    case CalendarPart::month:
      return month;
    case CalendarPart::day:
      return day_of_year(day) - std::floor((153 * month + 2) / 5);
    case CalendarPart::weekday:
      return weekday;
    case CalendarPart::hour:
      break;
  }
  return std::floor((days - day) * 24 + 1e-6);  // a full hour may have been rounded down
}

}  // namespace

std::size_t level_of(CalendarPart part, double days) {
  const double level = unbounded_level(part, days);
  return level > 0
             ? static_cast<std::size_t>(std::min(level, static_cast<double>(levels_of(part) - 1)))
             : 0;
}

double usual_step(std::span<const double> times) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1]) steps.push_back(times[i] - times[i - 1]);
  }
  return steps.empty() ? 0 : quantile(steps, 0.5);
}

std::vector<CalendarPart> calendar_for(std::span<const double> days) {
  struct Need {
    CalendarPart part;
    double longest_step, cycle;
  };
  constexpr std::array needs{Need{CalendarPart::week, 7.5, 360}, Need{CalendarPart::month, 95, 360},
                             Need{CalendarPart::day, 1.5, 90}, Need{CalendarPart::weekday, 3.5, 7},
                             Need{CalendarPart::hour, 0.6, 1}};
  std::vector<double> sorted(days.begin(), days.end());
  std::ranges::sort(sorted);
  const double step = usual_step(sorted);
  std::vector<CalendarPart> parts;
  for (const auto& [part, longest_step, cycle] : needs) {
    if (step > 0 && step <= longest_step && sorted.back() - sorted.front() + step >= cycle)
      parts.push_back(part);
  }
  return parts;
}

}  // namespace vnet
