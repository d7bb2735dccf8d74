#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/scores.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

// How sure a score is. Nothing here is drawn by chance: the jackknife leaves out one cluster of
// rows at a time, and sees how far the score moves.

struct Interval {
  double low, high;
};

struct Estimate {
  std::string name;
  double value;
  Interval interval;            ///< At 95%. NaN where the rows are too few.
  std::optional<double> naive;  ///< The score of the naive prediction.
  std::vector<double>
      shifts;  ///< For each cluster that has rows, how far the value moves without it.
};

using Estimates = std::vector<Estimate>;

/// One for each of `scores_of`.
[[nodiscard]] Estimates estimate(const Evaluation& evaluation, std::span<const Metric> metrics);

/// Sums over the rows of one cluster.
struct ClusterSum {
  double sum = 0, rows = 0;
};

/// Of a mean over rows, which is a share or else is never negative.
[[nodiscard]] Estimate estimate_mean(std::string name, std::span<const ClusterSum> clusters,
                                     bool is_share);

[[nodiscard]] Scores scores_in(const Estimates& estimates);
/// Null if there is none.
[[nodiscard]] const Estimate* find_estimate(const Estimates& estimates, std::string_view name);

/// Of `a` less `b`, which are of the same rows in the same clusters.
[[nodiscard]] Interval paired_interval(const Estimate& a, const Estimate& b);

}  // namespace vnet
