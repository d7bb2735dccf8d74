#include "vnet/model/metrics/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "vnet/core/math.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/ranking.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/metrics/totals.hpp"

namespace vnet {
namespace {

// The 97.5% point of Student's t, by its expansion in 1 / freedom.
double t_quantile(std::size_t freedom) {
  const double x = 1 / static_cast<double>(freedom);
  return 1.96 + x * (2.372 + x * (2.823 + x * (2.556 + x * 1.59)));
}

// Half the width of a normal interval.
double margin_of(std::vector<double> shifts) {
  std::erase_if(shifts, [](double shift) { return !std::isfinite(shift); });
  if (shifts.size() < 2) return std::nan("");
  return t_quantile(shifts.size() - 1) * standard_scaling(shifts).scale *
         std::sqrt(static_cast<double>(shifts.size() - 1));
}

// Wilson's, for as many independent rows as would give this margin. A share that no cluster moves,
// such as a perfect one, is only as sure as its `cases` allow.
Interval share_interval(double value, double margin, double cases) {
  const double variance = value * (1 - value);
  const double doubt =
      margin > 1e-12 && variance > 0 ? margin * margin / variance : 1.96 * 1.96 / cases;
  const double half = std::sqrt(doubt * variance + doubt * doubt / 4);
  return {std::clamp((value + doubt / 2 - half) / (1 + doubt), 0.0, value),
          std::clamp((value + doubt / 2 + half) / (1 + doubt), value, 1.0)};
}

// On a logarithmic scale, since a sample understates an error more often than it overstates it.
Interval error_interval(double value, double margin) {
  if (value <= 0) return {value - margin, value + margin};
  const double factor = math::exp(std::min(margin / value, 20.0));
  return {value / factor, value * factor};
}

// The rows that a share is of: all, or those of the rarest class that counts.
double cases_of(const ScoreName& name, const Evaluation& evaluation) {
  const Totals& totals = evaluation.totals();
  if (name.metric() == Metric::twin_share) return totals.judged;
  double cases = totals.rows;
  for (std::size_t i = 0; i < totals.classes.size() && name.metric() != Metric::accuracy; ++i) {
    const double actual = totals.classes[i].actual;
    if (actual > 0 && is_averaged(evaluation.targets(), i, true)) cases = std::min(cases, actual);
  }
  return cases;
}

Interval interval_of(const Estimate& estimate, const Evaluation& evaluation) {
  const ScoreName name(estimate.name);
  const double value = estimate.value;
  const double margin = margin_of(estimate.shifts);
  if (!std::isfinite(value)) return {std::nan(""), std::nan("")};
  if (name.bounds() == Bounds::error || name.bounds() == Bounds::gain)
    return error_interval(value, margin);
  if (name.bounds() == Bounds::around_zero) return {value - margin, value + margin};
  if (name.bounds() != Bounds::at_most_one)
    return share_interval(std::clamp(value, 0.0, 1.0), margin, cases_of(name, evaluation));
  const Interval ratio = error_interval(1 - value, margin);
  return {1 - ratio.high, 1 - ratio.low};
}

std::vector<double> naive_values(const Evaluation& evaluation, Weighing weighing,
                                 std::span<const Metric> metrics) {
  const std::vector<double> naive = evaluation.naive(weighing);
  const Targets& targets = evaluation.targets();
  Totals totals;
  std::vector<RankedValue> first_target;
  for (std::size_t row = 0; row < evaluation.kept_rows(); ++row) {
    ScoredRow scored = evaluation.kept(row);
    const std::vector<double> prediction = evaluation.naive_for(scored, weighing);
    scored.prediction = prediction;
    evaluation.tally(scored, weighing, totals);
    const float weight = evaluation.weight(row, weighing);
    if (weight > 0 && !totals.errors.empty() && !std::isnan(scored.observed.front()))
      first_target.push_back({prediction.front(), scored.observed.front(), 0, weight});
  }
  if (totals.rows == 0) return {};
  // An exposure gives even the naive predictions an order.
  totals.ranked = rank_scores(std::move(first_target));
  // Equal scores rank by chance, and their precision is the class's share.
  std::vector<double> shares;
  for (std::size_t i = 0; i < totals.classes.size(); ++i) {
    if (totals.rows_for(i) > 0 && is_averaged(targets, i, totals.classes[i].actual > 0))
      shares.push_back(totals.classes[i].actual / totals.rows_for(i));
  }
  if (std::ranges::any_of(shares, [](double share) { return share > 0 && share < 1; }))
    totals.ranked = {.auc = 0.5};
  if (!shares.empty()) totals.ranked.average_precision = standard_scaling(shares).center;
  std::vector<double> values = measure({targets, totals, naive}, metrics);
  for (double& value : values)
    value = std::abs(value) < 1e-12 ? 0 : value;  // its own skill, but for rounding
  return values;
}

void add_estimates(const Evaluation& evaluation, Weighing weighing, std::span<const Metric> metrics,
                   Estimates& estimates) {
  const Targets& targets = evaluation.targets();
  const std::vector<double> naive = evaluation.naive(weighing);
  std::vector<RankScores> influence(cluster_count);
  const Totals totals = ranked_totals(evaluation, weighing, metrics, influence);
  const std::vector<double> values = measure({targets, totals, naive}, metrics);
  const std::vector<double> naives = naive_values(evaluation, weighing, metrics);

  const std::size_t first = estimates.size();
  for (const std::string& name : score_names(targets, metrics)) {
    const std::size_t i = estimates.size() - first;
    const bool has_naive =
        !naives.empty() && name != "loss" && name != metric_names(Metric::twin_share);
    estimates.push_back(
        {std::string(weighing == evaluation.weighing() ? "" : unweighted_prefix) + name,
         values[i],
         {},
         has_naive ? std::optional(naives[i]) : std::nullopt,
         {}});
  }

  std::vector<Totals> clusters(cluster_count);
  for (std::size_t row = 0; row < evaluation.kept_rows(); ++row) {
    const ScoredRow scored = evaluation.kept(row);
    evaluation.tally(scored, weighing, clusters[scored.facts.cluster]);
  }
  // If the kept rows are a sample, each cluster is short of rows, and moves the sums too little.
  const double thinning = std::sqrt(static_cast<double>(evaluation.rows()) /
                                    static_cast<double>(evaluation.kept_rows()));
  for (std::size_t cluster = 0; cluster < cluster_count; ++cluster) {
    if (clusters[cluster].rows == 0) continue;
    Totals rest = totals.without(clusters[cluster]);
    for (const auto part : RankScores::parts())
      rest.ranked.*part -= influence[cluster].*part / thinning;
    const std::vector<double> moved = measure({targets, rest, naive}, metrics);
    for (std::size_t i = 0; i < values.size(); ++i)
      estimates[first + i].shifts.push_back((moved[i] - values[i]) * thinning);
  }
}

}  // namespace

Estimates estimate(const Evaluation& evaluation, std::span<const Metric> metrics) {
  const std::vector<Metric> kept = measurable(evaluation, metrics);
  Estimates estimates;
  add_estimates(evaluation, evaluation.weighing(), kept, estimates);
  if (evaluation.weighing() == Weighing::by_weight) {
    for (Estimate one : Estimates(estimates)) {
      one.name.insert(0, weighted_prefix);
      estimates.push_back(std::move(one));
    }
    add_estimates(evaluation, Weighing::equal, kept, estimates);
  }
  for (Estimate& one : estimates) one.interval = interval_of(one, evaluation);
  return estimates;
}

Estimate estimate_mean(std::string name, std::span<const ClusterSum> clusters, bool is_share) {
  ClusterSum all;
  for (const auto& [sum, rows] : clusters) all = {all.sum + sum, all.rows + rows};
  const double value = all.sum / all.rows;
  std::vector<double> shifts;
  for (const auto& [sum, rows] : clusters) {
    if (rows > 0) shifts.push_back((all.sum - sum) / (all.rows - rows) - value);
  }
  const double margin = margin_of(shifts);
  return {std::move(name), value,
          is_share ? share_interval(value, margin, all.rows) : error_interval(value, margin),
          std::nullopt, std::move(shifts)};
}

Scores scores_in(const Estimates& estimates) {
  Scores scores;
  for (const Estimate& one : estimates) scores.emplace_back(one.name, one.value);
  return scores;
}

const Estimate* find_estimate(const Estimates& estimates, std::string_view name) {
  const auto found = std::ranges::find(estimates, name, &Estimate::name);
  return found == estimates.end() ? nullptr : &*found;
}

Interval paired_interval(const Estimate& a, const Estimate& b) {
  std::vector<double> shifts;
  std::ranges::transform(a.shifts, b.shifts, std::back_inserter(shifts), std::minus{});
  const double margin = margin_of(std::move(shifts));
  return {a.value - b.value - margin, a.value - b.value + margin};
}

}  // namespace vnet
