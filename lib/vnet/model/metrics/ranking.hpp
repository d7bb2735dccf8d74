#pragma once

#include <array>
#include <cstdint>
#include <limits>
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

/// The scores that depend only on the order of the predictions.
struct RankScores {
  double auc = 0;  ///< NaN unless there are rows of both kinds. Tied scores count half.
  double average_precision = 0;  ///< 0 if no row is positive.
  double ks = 0;  ///< The largest gap between the shares of the two kinds that a threshold accepts.
  double gini = 0;

  [[nodiscard]] static RankScores undefined() {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    return {nan, nan, nan, nan};
  }
  static constexpr std::array<double RankScores::*, 4> parts() {
    return {&RankScores::auc, &RankScores::average_precision, &RankScores::ks, &RankScores::gini};
  }
};

/// If there is room for them, adds to each cluster's `influence` how much of the scores is owed to
/// its rows, to first order.
[[nodiscard]] RankScores rank_scores(std::vector<RankedRow> rows,
                                     std::span<RankScores> influence = {});

struct RankedValue {
  double predicted, actual;
  std::uint16_t cluster = 0;
  float weight = 1;
};

/// The same for a regression, which has only the normalised Gini coefficient: the area between the
/// curve of gains and the diagonal, over that area for the perfect order.
[[nodiscard]] RankScores rank_scores(std::vector<RankedValue> rows,
                                     std::span<RankScores> influence = {});

struct FittedThreshold {
  double value;
  bool reached;  ///< Else it only comes as near to the goal as any threshold can.
};

/// The best F1; the highest recall at the precision asked for, or the reverse; the lowest cost; or
/// the share asked for.
[[nodiscard]] FittedThreshold fit_threshold(const Ranking& ranking, const ThresholdSpec& goal);

}  // namespace vnet
