#include "vnet/model/metrics/ranking.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <tuple>

namespace vnet {

namespace {

// Highest first. Scoring a large file is mostly this sort, so it goes by radix.
void sort_by_score(std::vector<RankedRow>& rows) {
  constexpr int bits = 11;
  if (rows.size() >> bits == 0) {
    std::ranges::stable_sort(rows, std::greater{}, &RankedRow::score);
    return;
  }
  std::vector<RankedRow> sorted(rows.size());
  for (int shift = 0; shift < 32; shift += bits) {
    const auto digit = [shift](const RankedRow& row) {
      const auto word = std::bit_cast<std::uint32_t>(row.score);
      return (std::signbit(row.score) ? word : word ^ 0x7fffffff) >> shift & ((1U << bits) - 1);
    };
    std::array<std::size_t, 1U << bits> starts{};
    for (const RankedRow& row : rows) ++starts[digit(row)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const RankedRow& row : rows) sorted[starts[digit(row)]++] = row;
    rows.swap(sorted);
  }
}

// Calls `visit(the rows of one score, the cut above them, the cut that takes them too)`.
template <class Visit>
Cut for_each_tie(std::span<const RankedRow> sorted, const Visit& visit) {
  Cut cut{};
  while (!sorted.empty()) {
    const Cut above = cut;
    cut.threshold = sorted.front().score;
    std::size_t count = 0;
    for (; count < sorted.size() && sorted[count].score == sorted.front().score; ++count)
      (sorted[count].positive ? cut.positives : cut.negatives) += sorted[count].weight;
    visit(sorted.first(count), above, cut);
    sorted = sorted.subspan(count);
  }
  return cut;
}

// How the sum of the precisions at one cut's new positives changes with one more accepted row.
struct Slopes {
  double by_positive = 0, by_negative = 0;

  void add(const Cut& above, const Cut& cut, double sign) {
    const double accepted = cut.positives + cut.negatives;
    const double factor = sign * (cut.positives - above.positives) / (accepted * accepted);
    by_positive += factor * cut.negatives;
    by_negative -= factor * cut.positives;
  }
};

}  // namespace

Ranking rank(std::vector<RankedRow> rows) {
  sort_by_score(rows);
  Ranking ranking;
  for_each_tie(rows, [&](std::span<const RankedRow>, const Cut&, const Cut& cut) {
    ranking.push_back(cut);
  });
  return ranking;
}

Areas areas_of(std::vector<RankedRow> rows, std::span<Areas> influence) {
  sort_by_score(rows);
  Areas areas{0, 0};
  Slopes slopes;
  const Cut all =
      for_each_tie(rows, [&](std::span<const RankedRow>, const Cut& above, const Cut& cut) {
        areas.under_roc +=
            (cut.negatives - above.negatives) * (cut.positives + above.positives) / 2;
        areas.average_precision += (cut.positives - above.positives) * cut.precision();
        if (!influence.empty()) slopes.add(above, cut, 1);
      });
  const double pairs = all.positives * all.negatives;
  areas = {pairs > 0 ? areas.under_roc / pairs : std::nan(""),
           all.positives > 0 ? areas.average_precision / all.positives : 0};
  if (influence.empty() || pairs == 0) return areas;

  for_each_tie(rows, [&](std::span<const RankedRow> tied, const Cut& above, const Cut& cut) {
    for (const RankedRow& row : tied) {
      const double outranked =
          row.positive ? all.positives * (all.negatives - (cut.negatives + above.negatives) / 2)
                       : all.negatives * (cut.positives + above.positives) / 2;
      const double precisions = row.positive
                                    ? cut.precision() + slopes.by_positive - areas.average_precision
                                    : slopes.by_negative;
      influence[row.cluster].under_roc += row.weight * (outranked / pairs - areas.under_roc) /
                                          (row.positive ? all.positives : all.negatives);
      influence[row.cluster].average_precision += row.weight * precisions / all.positives;
    }
    slopes.add(above, cut, -1);
  });
  return areas;
}

FittedThreshold fit_threshold(const Ranking& ranking, const ThresholdSpec& goal) {
  const double all_positives = ranking.back().positives;
  // Whether the goal is met, then what counts most, then what breaks a tie.
  const auto merit = [&](const Cut& cut) -> std::tuple<bool, double, double> {
    const double recall = cut.positives / all_positives;
    const double precision = cut.precision();
    if (goal.goal == ThresholdSpec::Goal::precision) {
      return precision >= goal.value ? std::tuple(true, recall, precision)
                                     : std::tuple(false, precision, recall);
    }
    if (goal.goal == ThresholdSpec::Goal::recall) return {recall >= goal.value, precision, recall};
    if (goal.goal == ThresholdSpec::Goal::cost)
      return {true, goal.false_negative * cut.positives - goal.false_positive * cut.negatives, 0};
    const double accepted = cut.positives + cut.negatives;
    if (goal.goal == ThresholdSpec::Goal::top)
      return {true, -std::abs(accepted / (all_positives + ranking.back().negatives) - goal.value),
              0};
    return {true, 2 * cut.positives / (accepted + all_positives), 0};
  };
  const auto best = std::ranges::max_element(ranking, {}, merit);
  if (goal.goal == ThresholdSpec::Goal::cost && std::get<1>(merit(*best)) <= 0) {
    // On these rows no alarm pays, so only a score above theirs may raise one, and only at odds
    // that cover its cost.
    return {std::max((ranking.front().threshold + 1) / 2,
                     goal.false_positive / (goal.false_positive + goal.false_negative)),
            true};
  }
  // Half way to the next score decides these rows alike, and leaves a margin for new ones.
  const double below = best + 1 == ranking.end() ? 0 : (best + 1)->threshold;
  return {(best->threshold + below) / 2, std::get<0>(merit(*best))};
}

}  // namespace vnet
