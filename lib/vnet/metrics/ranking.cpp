#include "vnet/metrics/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace vnet {

Ranking rank(std::vector<RankedRow> rows) {
  for (RankedRow& row : rows) {
    if (std::isnan(row.score)) row.score = 0;  // sorting needs an order
  }
  std::ranges::sort(rows, std::greater{}, &RankedRow::score);
  Ranking ranking;
  Cut cut{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    cut.threshold = rows[i].score;
    ++(rows[i].positive ? cut.positives : cut.negatives);
    if (i + 1 == rows.size() || rows[i + 1].score != rows[i].score) ranking.push_back(cut);
  }
  return ranking;
}

double area_under_roc(const Ranking& ranking) {
  double area = 0;
  Cut before{};
  for (const Cut& cut : ranking) {
    area += static_cast<double>(cut.negatives - before.negatives) *
            static_cast<double>(cut.positives + before.positives) / 2;
    before = cut;
  }
  const double pairs =
      static_cast<double>(before.positives) * static_cast<double>(before.negatives);
  return pairs > 0 ? area / pairs : std::nan("");
}

double average_precision(const Ranking& ranking) {
  double sum = 0;
  std::size_t found = 0;
  for (const Cut& cut : ranking) {
    sum += static_cast<double>(cut.positives - found) * cut.precision();
    found = cut.positives;
  }
  return found > 0 ? sum / static_cast<double>(found) : 0;
}

FittedThreshold fit_threshold(const Ranking& ranking, const ThresholdSpec& goal) {
  const auto all_positives = static_cast<double>(ranking.back().positives);
  // Whether the goal is met, then what counts most, then what breaks a tie.
  const auto merit = [&](const Cut& cut) -> std::tuple<bool, double, double> {
    const double recall = static_cast<double>(cut.positives) / all_positives;
    const double precision = cut.precision();
    if (goal.goal == ThresholdSpec::Goal::precision) {
      return precision >= goal.value ? std::tuple(true, recall, precision)
                                     : std::tuple(false, precision, recall);
    }
    if (goal.goal == ThresholdSpec::Goal::recall) return {recall >= goal.value, precision, recall};
    const auto accepted = static_cast<double>(cut.positives + cut.negatives);
    return {true, 2 * static_cast<double>(cut.positives) / (accepted + all_positives), 0};
  };
  const auto best = std::ranges::max_element(ranking, {}, merit);
  // Half way to the next score decides these rows alike, and leaves a margin for new ones.
  const double below = best + 1 == ranking.end() ? 0 : (best + 1)->threshold;
  return {(best->threshold + below) / 2, std::get<0>(merit(*best))};
}

}  // namespace vnet
