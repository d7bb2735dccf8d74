#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vnet/spec/spec.hpp"

namespace vnet {

// How well scores put the rows of one class before all others.

struct RankedRow {
  float score;
  bool positive;
  std::uint16_t cluster = 0;
  float weight = 1;
};

/// The rows that a threshold would accept.
struct Cut {
  double threshold;
  double positives, negatives;

  [[nodiscard]] double precision() const { return positives / (positives + negatives); }
};

/// One cut for each distinct score, highest first, so the last accepts every row.
using Ranking = std::vector<Cut>;

[[nodiscard]] Ranking rank(std::vector<RankedRow> rows);

struct Areas {
  double under_roc;          ///< NaN unless there are rows of both kinds. Tied scores count half.
  double average_precision;  ///< 0 if no row is positive.
};

/// If there is room for them, adds to each cluster's `influence` how much of the areas is owed to
/// its rows, to first order.
[[nodiscard]] Areas areas_of(std::vector<RankedRow> rows, std::span<Areas> influence = {});

struct FittedThreshold {
  double value;
  bool reached;  ///< Else it only comes as near to the goal as any threshold can.
};

/// The best F1; the highest recall at the precision asked for, or the reverse; the lowest cost; or
/// the share asked for.
[[nodiscard]] FittedThreshold fit_threshold(const Ranking& ranking, const ThresholdSpec& goal);

}  // namespace vnet
