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

// The sum over all pairs of rows of the difference of their actual values, with the sign of the
// difference of their keys. If there is room, each cluster gets the terms of its rows.
double concordance(std::span<RankedValue> rows, double RankedValue::* key,
                   std::span<double> by_cluster) {
  struct Mass {
    double weight = 0, sum = 0;
  };
  std::ranges::stable_sort(rows, {}, key);
  // Values count from one of them, so that a constant target gives exactly 0.
  const auto value_of = [&](const RankedValue& row) { return row.actual - rows.front().actual; };
  const auto mass_of = [&](std::span<const RankedValue> some) {
    Mass mass;
    for (const RankedValue& row : some)
      mass = {mass.weight + row.weight, mass.sum + row.weight * value_of(row)};
    return mass;
  };
  const Mass all = mass_of(rows);
  Mass below;
  double total = 0;
  for (std::span rest = rows; !rest.empty();) {
    std::size_t count = 1;
    while (count < rest.size() && rest[count].*key == rest.front().*key) ++count;
    const Mass tied = mass_of(rest.first(count));
    const Mass net{2 * below.weight + tied.weight - all.weight, 2 * below.sum + tied.sum - all.sum};
    for (const RankedValue& row : rest.first(count)) {
      const double term = row.weight * (value_of(row) * net.weight - net.sum);
      total += term;
      if (!by_cluster.empty()) by_cluster[row.cluster] += term;
    }
    below = {below.weight + tied.weight, below.sum + tied.sum};
    rest = rest.subspan(count);
  }
  return total;
}

}  // namespace

Ranking rank(std::vector<RankedRow> rows) {
  sort_by_score(rows);
  Ranking ranking;
  for_each_tie(rows, [&](std::span<const RankedRow>, const Cut&, const Cut& cut) {
    ranking.push_back(cut);
  });
  return ranking;
}

RankScores rank_scores(std::vector<RankedRow> rows, std::span<RankScores> influence) {
  sort_by_score(rows);
  RankScores scores;
  Slopes slopes;
  const Cut all =
      for_each_tie(rows, [&](std::span<const RankedRow>, const Cut& above, const Cut& cut) {
        scores.auc += (cut.negatives - above.negatives) * (cut.positives + above.positives) / 2;
        scores.average_precision += (cut.positives - above.positives) * cut.precision();
        if (!influence.empty()) slopes.add(above, cut, 1);
      });
  scores.average_precision = all.positives > 0 ? scores.average_precision / all.positives : 0;
  const double pairs = all.positives * all.negatives;
  if (pairs == 0) return {std::nan(""), scores.average_precision, std::nan(""), std::nan("")};
  scores.auc /= pairs;
  scores.gini = 2 * scores.auc - 1;
  const auto gap_at = [&](const Cut& cut) {
    return cut.positives / all.positives - cut.negatives / all.negatives;
  };
  Cut widest{HUGE_VAL, 0, 0};
  for_each_tie(rows, [&](std::span<const RankedRow>, const Cut&, const Cut& cut) {
    if (std::abs(gap_at(cut)) <= scores.ks) return;
    widest = cut;
    scores.ks = std::abs(gap_at(cut));
  });
  if (influence.empty()) return scores;

  for_each_tie(rows, [&](std::span<const RankedRow> tied, const Cut& above, const Cut& cut) {
    const double accepted = cut.threshold >= widest.threshold ? 1 : 0;
    // How a positive row of this score moves each of the three, and how a negative one does.
    const RankScores of_positive{
        1 - (cut.negatives + above.negatives) / 2 / all.negatives - scores.auc,
        cut.precision() + slopes.by_positive - scores.average_precision,
        accepted - widest.positives / all.positives};
    const RankScores of_negative{(cut.positives + above.positives) / 2 / all.positives - scores.auc,
                                 slopes.by_negative, widest.negatives / all.negatives - accepted};
    for (const RankedRow& row : tied) {
      const RankScores& own = row.positive ? of_positive : of_negative;
      const double share = row.weight / (row.positive ? all.positives : all.negatives);
      RankScores& sums = influence[row.cluster];
      sums.auc += share * own.auc;
      sums.average_precision += row.weight * own.average_precision / all.positives;
      sums.ks += std::copysign(share, gap_at(widest)) * own.ks;
      sums.gini += 2 * share * own.auc;
    }
    slopes.add(above, cut, -1);
  });
  return scores;
}

RankScores rank_scores(std::vector<RankedValue> rows, std::span<RankScores> influence) {
  std::vector<double> reached(influence.size());
  std::vector<double> perfect(influence.size());
  const double area = concordance(rows, &RankedValue::predicted, reached);
  const double most = concordance(rows, &RankedValue::actual, perfect);
  RankScores scores = RankScores::undefined();
  if (!(most > 0)) return scores;
  scores.gini = area / most;
  for (std::size_t i = 0; i < influence.size(); ++i)
    influence[i].gini += 2 * (reached[i] - scores.gini * perfect[i]) / most;
  return scores;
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
