#include "vnet/data/series/calendar.hpp"

#include "vnet/data/table/statistics.hpp"

namespace vnet {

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
  constexpr std::array needs{
      Need{CalendarPart::week, 7.5, 360}, Need{CalendarPart::month, 95, 360},
      Need{CalendarPart::day, 1.5, 360},  Need{CalendarPart::weekday, 3.5, 7},
      Need{CalendarPart::hour, 0.6, 1},   Need{CalendarPart::month_end, 1.5, 90},
      Need{CalendarPart::minute, 0.03, 1}};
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
