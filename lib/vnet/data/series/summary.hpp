#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "vnet/data/series/clock.hpp"

// A series' past as exponentially weighted means. They take in one step at a time, so they can be
// carried on without the earlier rows, and never depend on a later row.
namespace vnet {

inline constexpr std::size_t half_lives = 7;
/// The course of the level is kept as a mean for each of so many periods.
inline constexpr std::size_t past_periods = 12;

/// How fast the means of a table's series forget. All of it follows from the first three members.
struct Smoothing {
  /// Of a mean's weight, these shares are kept for each step, visit or cycle.
  struct OfSeason {
    double lasting, recent;                 ///< A slot's two means keep these for each cycle.
    double rise, noise, drift;              ///< The means over all slots keep these for each visit.
    std::array<double, half_lives> levels;  ///< The levels keep these for each slot.
  };

  Smoothing(Clock own_clock, std::size_t steps_ahead, bool proportional);

  Clock clock;
  std::size_t horizon;
  /// Whether seasons grow with the level, as they do for amounts that cannot be negative.
  bool is_proportional;

  std::array<double, half_lives> half_life{}, kept{};
  double errors_kept;
  double period;  ///< It is a whole number of the longest season's cycles.
  std::vector<OfSeason> seasons;
};

/// The mean of the rows that a series has at one step.
struct Observation {
  double step, value, weight;
  double variance;  ///< This is among those rows.
};

struct RunningMean {
  float weight = 0, value = 0;

  void add(double next, double kept, double own_weight = 1);
};

/// A running mean that also knows the mean step of its values, by which a trend is taken out.
struct DatedMean {
  float weight = 0, value = 0, step = 0;

  void add(double next, double at, double kept, double own_weight);
};

/// The size of a one-step forecast's errors.
struct ErrorSize {
  RunningMean recent, lasting;  ///< Both are of squares.

  void add(double error, const Smoothing& smoothing);
  /// A quiet spell, as when an item is sold out, must not make the next change look enormous.
  [[nodiscard]] double variance() const { return std::max(recent.value, lasting.value / 4); }
};

/// All that is known of one series. A model stores these floats in the order of their declaration.
struct Summary {
  /// A series of fewer steps has no forecast of its own, and is not stored.
  static constexpr float fewest_steps = 8;

  struct Whole {
    float steps = 0, first_step = 0, last_step = 0;
    std::array<DatedMean, half_lives> levels{};
    /// An anomaly is a value less its slot's mean. These tell which half-life suits the series.
    std::array<RunningMean, half_lives> anomalies{}, anomaly_misses{};
    ErrorSize change{}, anomaly_change{};
    RunningMean variance_in_a_step{};
    std::array<RunningMean, past_periods> periods{};
    // Only the naive forecasts need these.
    float last_value = 0;
    RunningMean mean_errors{};
  };

  /// A visit is a run of steps in one slot. It is compared with the slot's earlier visits.
  struct OfSeason {
    DatedMean visit{};
    float visit_steps = 0, visit_end = 0;
    RunningMean rise{}, lag{};  ///< Their ratio is the slope, with the season left out.
    RunningMean drift{}, noise{};
    RunningMean naive_errors{};
  };

  struct Slot {
    DatedMean lasting{}, recent{};
    float visits = 0, steps = 0, last_value = 0;

    [[nodiscard]] bool is_known() const { return steps > 0; }
    [[nodiscard]] bool shows_a_row() const { return steps == 1; }
    /// With fewer visits, the two means together would give each visit away.
    [[nodiscard]] bool has_recent() const { return visits >= 4; }
  };

  explicit Summary(const Clock& clock) : seasons(clock.seasons.size()), slots(clock.all_slots()) {}

  [[nodiscard]] bool is_known() const { return whole.steps >= fewest_steps; }
  [[nodiscard]] bool ends_before(double step) const {
    return whole.steps == 0 || whole.last_step < step;
  }

  /// Whether the steps that it holds are a clock's, which a damaged file's need not be.
  [[nodiscard]] bool has_valid_steps() const;

  /// Takes in a step that is later than all so far.
  void add(const Observation& next, const Smoothing& smoothing);
  /// Drops or replaces whatever rests on a single step.
  void forget_rows();

  [[nodiscard]] std::vector<float> packed() const;
  /// Takes as many floats as `packed` gives.
  void unpack(std::span<const float> floats);

  Whole whole{};
  std::vector<OfSeason> seasons;
  std::vector<Slot> slots;  ///< Those of all seasons follow each other.
};

/// Replaces each slot that a series has visited only once, and so may not keep, by what all such
/// series did in it. A feast that has come once is then still foreseen.
void pool_single_visits(std::span<Summary> summaries, const Smoothing& smoothing);

/// A period's mean is used once it rests on so many steps.
inline constexpr float fewest_steps_in_a_period = 3;

}  // namespace vnet
