#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "vnet/data/series/calendar.hpp"

namespace vnet {

/// A cycle with which a series may repeat, such as the week, cut into slots.
struct Season {
  std::size_t slots;
  /// Whether the slots are the weeks of the year. Otherwise each is one step.
  bool goes_by_week = false;
};

/// The regular steps on which the times of a series lie. The first time is step 0.
struct Clock {
  double start = 0;
  double step = 1;                ///< It is in the units of the times, which are days for dates.
  double last = 0;                ///< The step of the last training row.
  int months = 0;                 ///< If dates lie whole months apart, a step has so many.
  std::vector<Season> seasons{};  ///< The shortest comes first.

  // These two serve a `double` and a value in an ONNX graph alike.

  template <class Real>
  [[nodiscard]] Real step_of(const Real& time) const {
    using std::clamp, std::floor;
    return floor(clamp((time - start) / step + 0.5, -farthest_step, farthest_step));
  }
  template <class Real>
  [[nodiscard]] Real slot_of(const Season& season, const Real& at) const {
    using std::floor;
    const auto slots = static_cast<double>(season.slots);
    if (!season.goes_by_week) return at - slots * floor(at / slots);
    return calendar_level(CalendarPart::week, at * step + (start + rounding_margin));
  }

  /// The time of a step. Steps of months keep the day of the first time, or the month's end.
  [[nodiscard]] double time_of(double at) const;
  [[nodiscard]] double steps_in_a_slot(const Season& season) const {
    return season.goes_by_week ? 7 / step : 1;
  }
  /// The count of the slots of all seasons before this one.
  [[nodiscard]] std::size_t first_slot(std::size_t season) const;
  [[nodiscard]] std::size_t all_slots() const { return first_slot(seasons.size()); }
  /// The place of a step's slot among those of all seasons.
  [[nodiscard]] std::size_t place_of(std::size_t season, double at) const {
    return first_slot(season) + static_cast<std::size_t>(slot_of(seasons[season], at));
  }

  /// A float holds every whole number up to this.
  static constexpr double farthest_step = 0x1p24;
  /// Midnight must not be rounded down into the day before.
  static constexpr double rounding_margin = 1e-6;
  static constexpr std::size_t most_seasons = 3;
  static constexpr std::size_t most_slots = 1'440;
};

/// Whether most of the distinct, sorted times lie one usual step apart.
[[nodiscard]] bool are_regular(std::span<const double> times);

/// Takes at least two distinct, sorted times. Irregular ones get a step that most would share.
[[nodiscard]] Clock fit_clock(std::span<const double> times, bool are_dates);

/// How many steps ahead people usually ask for, such as four weeks of days or a year of months.
[[nodiscard]] std::size_t usual_horizon(const Clock& clock, bool are_dates);

}  // namespace vnet
