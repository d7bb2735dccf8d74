#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "vnet/data/series/outlook.hpp"

// An outlook becomes a forecast as a weighted sum of its terms. That sum is the baseline, and a
// network learns what it leaves.
namespace vnet {

/// The terms are the departures of the levels, the trend, and the two effects of each season.
inline constexpr std::size_t trend_term = half_lives;
inline constexpr std::size_t most_terms = trend_term + 1 + 2 * Clock::most_seasons;

/// The places of a mixture's figures for one lead, which is a count of steps after the origin.
namespace lead {
inline constexpr std::size_t steps = 0;
inline constexpr std::size_t is_ahead = 1;  ///< It is 0 within the past, and else 1.
inline constexpr std::size_t input = 2;     ///< The network is told the lead as this.
inline constexpr std::size_t spread = 3;    ///< The size of the baseline's errors, in units.
inline constexpr std::size_t weights = 4;   ///< Each term has one.
}  // namespace lead

/// An outlook at one step.
struct Projection {
  /// The level may grow or shrink within these factors, and seasons and errors follow it.
  static constexpr double least_growth = 0.1, most_growth = 4;

  std::array<double, most_terms> terms{};
  double lead_input = 0;
  double baseline = 0;
  double spread = 0;
};

/// The weights of the terms, which all series share. They are interpolated between a few leads.
class Mixture {
 public:
  /// A row for each lead, with `width` figures. The leads rise from 0, and trends end at the last.
  std::vector<double> table;
  std::size_t width;

  /// A step that a series' past did not know yet, as the fit needs it.
  struct Example {
    std::array<float, most_terms> terms;
    float lead;
    float change;  ///< How far the value lay from the level, in units.
    float weight;
  };

  /// Makes the weights that suit most series.
  explicit Mixture(const Smoothing& smoothing);

  /// Moves the weights towards those that fit the examples, as far as their count allows.
  void fit(std::span<const Example> examples, const Smoothing& smoothing);

  [[nodiscard]] std::size_t leads() const { return table.size() / width; }
  [[nodiscard]] std::size_t terms() const { return width - lead::weights; }
  [[nodiscard]] double at(std::size_t index, std::size_t place) const {
    return table[index * width + place];
  }

  /// Both exports state this arithmetic again. It allocates nothing.
  [[nodiscard]] Projection project(const Outlook& outlook, double step,
                                   const Smoothing& smoothing) const;

 private:
  /// The index of the lead that is not after these steps, and their share of the way to the next.
  [[nodiscard]] std::pair<std::size_t, double> place_of(double steps) const;
  [[nodiscard]] std::span<double> row(std::size_t index) {
    return std::span(table).subspan(index * width, width);
  }
  void copy_to_the_past(std::size_t horizon);
};

}  // namespace vnet
