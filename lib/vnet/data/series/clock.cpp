#include "vnet/data/series/clock.hpp"

#include <chrono>

namespace vnet {
namespace {

constexpr double days_in_a_month = days_in_a_year / 12;
constexpr double seconds_in_a_day = 86'400;

// The gaps between times that are within an eighth of the median gap, as those of months are.
std::vector<double> usual_gaps(std::span<const double> times) {
  const double median = usual_step(times);
  std::vector<double> gaps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (const double gap = times[i] - times[i - 1]; std::abs(gap - median) <= median / 8)
      gaps.push_back(gap);
  }
  return gaps;
}

// The whole number that a ratio is within 3% of, or else 0.
double nearly_whole(double ratio) {
  return std::abs(ratio - std::round(ratio)) <= 0.03 * ratio ? std::round(ratio) : 0;
}

double step_between(std::span<const double> times, bool are_dates) {
  const double span = times.back() - times.front();
  if (const std::vector<double> gaps = usual_gaps(times); 2 * gaps.size() >= times.size()) {
    double sum = 0;
    for (const double gap : gaps) sum += gap;
    return std::max(sum / static_cast<double>(gaps.size()), 4 * span / Clock::farthest_step);
  }
  constexpr std::size_t most_steps = 5'000;
  const double least = span / static_cast<double>(std::min(times.size() - 1, most_steps));
  for (const double unit : {1.0 / 1'440, 1.0 / 24, 1.0, 7.0, days_in_a_month}) {
    if (are_dates && unit >= least) return unit;
  }
  return least;
}

// A season is of use once some of its slots have come twice.
void add_season(Clock& clock, Season season) {
  if (season.slots >= 2 && season.slots <= Clock::most_slots &&
      clock.last > static_cast<double>(season.slots + 2) * clock.steps_in_a_slot(season))
    clock.seasons.push_back(season);
}

Season season_of_length(double length, const Clock& clock) {
  return {static_cast<std::size_t>(nearly_whole(std::min(length / clock.step, 1e6)))};
}

}  // namespace

double Clock::time_of(double at) const {
  namespace chrono = std::chrono;
  if (months == 0) return start + at * step;
  const double first_day = std::floor(start);
  const chrono::year_month_day first{chrono::sys_days(chrono::days(static_cast<int>(first_day)))};
  const auto last_day = [](chrono::year_month month) { return (month / chrono::last).day(); };
  const chrono::year_month month =
      first.year() / first.month() + chrono::months(months * static_cast<int>(at));
  const bool is_end = first.day() == last_day(first.year() / first.month());
  const chrono::sys_days day =
      month / (is_end ? last_day(month) : std::min(first.day(), last_day(month)));
  return static_cast<double>(day.time_since_epoch().count()) + (start - first_day);
}

std::size_t Clock::first_slot(std::size_t season) const {
  std::size_t before = 0;
  for (const Season& one : std::span(seasons).first(season)) before += one.slots;
  return before;
}

bool are_regular(std::span<const double> times) {
  return 4 * usual_gaps(times).size() >= 3 * times.size();
}

Clock fit_clock(std::span<const double> times, bool are_dates) {
  Clock clock{.start = times.front(), .step = step_between(times, are_dates)};
  const bool are_years = !are_dates && can_be_years(times.front(), times.back());
  // A step that is a little off would drift away from the times that are yet to come.
  if (are_dates) clock.months = static_cast<int>(nearly_whole(clock.step / days_in_a_month));
  if (clock.months > 0) {
    clock.step = clock.months * days_in_a_month;
  } else if (are_dates && nearly_whole(clock.step * seconds_in_a_day) > 0) {
    clock.step = std::round(clock.step * seconds_in_a_day) / seconds_in_a_day;
  } else if (are_years && clock.step > 0.05 && nearly_whole(1 / clock.step) > 0) {
    clock.step = 1 / std::round(1 / clock.step);
  }
  clock.last = clock.step_of(times.back());

  if (are_years) add_season(clock, season_of_length(1, clock));
  if (!are_dates) return clock;
  for (const double days : {1.0, 7.0}) add_season(clock, season_of_length(days, clock));
  add_season(clock, clock.step <= 7 ? Season{levels_of(CalendarPart::week), true}
                                    : season_of_length(days_in_a_year, clock));
  return clock;
}

std::size_t usual_horizon(const Clock& clock, bool are_dates) {
  const double steps = !are_dates          ? 12
                       : clock.step < 1    ? std::clamp(2 / clock.step, 4.0, 96.0)
                       : clock.step < 7    ? 28
                       : clock.months == 0 ? 13
                       : clock.months == 1 ? 12
                       : clock.months <= 3 ? 8
                                           : 4;
  // A backtest takes a quarter of the rows, and must see the whole horizon.
  return static_cast<std::size_t>(std::round(std::clamp((clock.last + 1) / 4, 1.0, steps)));
}

}  // namespace vnet
