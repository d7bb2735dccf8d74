#pragma once

#include <cstddef>
#include <vector>

#include "vnet/spec/spec.hpp"

// How well scores put the rows of one class before all others.
namespace vnet {

struct RankedRow {
  float score;
  bool positive;
};

/// The rows that a threshold would accept.
struct Cut {
  double threshold;
  std::size_t positives, negatives;

  [[nodiscard]] double precision() const {
    return static_cast<double>(positives) / static_cast<double>(positives + negatives);
  }
};

/// One cut for each distinct score, highest first, so the last accepts every row.
using Ranking = std::vector<Cut>;

[[nodiscard]] Ranking rank(std::vector<RankedRow> rows);

/// NaN unless there are rows of both kinds. Tied scores count half.
[[nodiscard]] double area_under_roc(const Ranking& ranking);
/// 0 if no row is positive.
[[nodiscard]] double average_precision(const Ranking& ranking);

struct FittedThreshold {
  double value;
  bool reached;  ///< Else it only comes as near to the goal as any threshold can.
};

/// The best F1; or the highest recall at the precision asked for, or the reverse.
[[nodiscard]] FittedThreshold fit_threshold(const Ranking& ranking, const ThresholdSpec& goal);

}  // namespace vnet
