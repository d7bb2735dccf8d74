#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "vnet/data/series/summary.hpp"

namespace vnet {

/// A series has so many naive forecasts, and `skill` is against the better.
inline constexpr std::size_t naive_kinds = 2;

/// The places of an outlook's figures. Both exports read them as a table.
namespace of_outlook {
inline constexpr std::size_t origin = 0;  ///< The last step that the outlook knows.
inline constexpr std::size_t level = 1;   ///< It has the seasons taken out.
inline constexpr std::size_t unit = 2;    ///< The usual change from one step to the next.
/// Seasons and errors grow by this share for each 1 that the level rises.
inline constexpr std::size_t growth = 3;
inline constexpr std::size_t slope = 4;  ///< The steady rise in a step, in units.
/// These go to the network as they are: whether the series is known, its age and its size.
inline constexpr std::size_t traits = 5, trait_count = 3;
/// How far the level of each half-life lies from `level`, in units.
inline constexpr std::size_t departures = traits + trait_count;
/// How far each period of the past lay from `level`.
inline constexpr std::size_t periods = departures + half_lives;
inline constexpr std::size_t count = periods + past_periods;
}  // namespace of_outlook

/// What a series' summary says about other steps, as in a seasonal decomposition.
struct Outlook {
  std::array<double, of_outlook::count> figures{};
  /// Each slot has two effects, in units: the lasting one, and what the last cycles add to it.
  std::vector<float> effects{};

  // One naive forecast is the last value. The other is the last value in each slot of the season
  // that has served the series best, or else its mean.
  float last_value = 0;
  std::vector<float> naive{};
  std::optional<std::size_t> naive_season{};

  [[nodiscard]] bool is_known() const { return figures[of_outlook::traits] > 0; }
  /// They are NaN for a step that is not later than the origin, and for an unknown series.
  [[nodiscard]] std::array<double, naive_kinds> naive_at(double step, const Clock& clock) const;
};

/// The summary must be a known one.
[[nodiscard]] Outlook outlook_of(const Summary& summary, const Smoothing& smoothing);

/// Stands in for a series of which too little is known. It is flat, and its origin is long past.
[[nodiscard]] Outlook outlook_of_unknown(double level, double unit, const Clock& clock);

}  // namespace vnet
