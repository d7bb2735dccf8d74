#include "vnet/model/metrics/estimates.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <span>
#include <vector>

#include "vnet/core/random.hpp"
#include "vnet/core/scores.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/ranking.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/spec/spec.hpp"

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

constexpr std::size_t rows_in_a_trial = 1'000;

// Of how many trials the interval of each metric holds its truth.
std::vector<double> coverage(
    const Targets& targets, const std::vector<Metric>& metrics, const std::vector<double>& truths,
    std::size_t trials,
    const std::function<void(Random&, std::span<double> prediction, double& observed)>& draw) {
  Random random(1);
  std::vector<RowFacts> facts(rows_in_a_trial);
  number_rows(facts, 0);
  std::vector<double> shares(metrics.size());
  std::vector<double> prediction(targets.width());
  for (std::size_t trial = 0; trial < trials; ++trial) {
    Evaluation evaluation(targets, 0.5);
    for (const RowFacts& row : facts) {
      double observed = 0;
      draw(random, prediction, observed);
      evaluation.add({prediction, {&observed, 1}, 0, row});
    }
    const Estimates estimates = estimate(evaluation, metrics);
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const auto [low, high] = estimates[i + 1].interval;
      if (low <= truths[i] && truths[i] <= high) shares[i] += 1 / static_cast<double>(trials);
    }
  }
  return shares;
}

void check_coverage(std::span<const double> shares) {
  for (const double share : shares) {
    MESSAGE("covered: ", share);
    CHECK((share >= 0.92 && share <= 0.98));
  }
}

double normal_below(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

TEST_CASE("the intervals of accuracy, AUC and recall hold the truth about 95 times in 100") {
  // The classes' scores are normal, two deviations apart.
  const auto targets = Targets({TargetForm::label, {Target{}}, {"no", "yes"}});
  check_coverage(coverage(targets, {Metric::accuracy, Metric::auc, Metric::recall},
                          {normal_below(1), normal_below(std::numbers::sqrt2), normal_below(1)},
                          2'000, [](Random& random, std::span<double> prediction, double& label) {
                            label = random.uniform() < 0.2 ? 1 : 0;
                            prediction[1] = 1 / (1 + std::exp(-(random.normal() + 2 * label - 1)));
                            prediction[0] = 1 - prediction[1];
                          }));
}

TEST_CASE("so do those of RMSE and R², with errors of a long tail") {
  // Laplace's errors have a variance of 2.
  const auto targets = Targets({TargetForm::values, {Target{}}});
  check_coverage(coverage(targets, {Metric::rmse, Metric::r2}, {std::numbers::sqrt2, 1 - 2.0 / 6},
                          2'000, [](Random& random, std::span<double> prediction, double& value) {
                            prediction[0] = 2 * random.normal();
                            value = prediction[0] +
                                    std::log((1 - random.uniform()) / (1 - random.uniform()));
                          }));
}

TEST_CASE("a cluster's influence is how the areas change with its rows' weight") {
  Random random(2);
  std::vector<RankedRow> ranked(3'000);
  for (RankedRow& row : ranked) {
    const bool positive = random.below(4) == 0;
    row = {static_cast<float>(random.below(40) + (positive ? 10 : 0)) / 50, positive,
           static_cast<std::uint16_t>(random.below(8))};
  }
  const auto check_influence = [](auto rows) {
    std::vector<RankScores> influence(8);
    const RankScores before = rank_scores(rows, influence);
    constexpr float step = 1.0F / 1024;
    for (auto& row : rows) row.weight += row.cluster == 3 ? step : 0;
    const RankScores after = rank_scores(rows);
    REQUIRE(std::isfinite(before.gini));
    for (const auto part : RankScores::parts()) {
      if (std::isnan(before.*part)) continue;
      CHECK((after.*part - before.*part) / step / influence[3].*part ==
            doctest::Approx(1).epsilon(0.01));
    }
  };
  check_influence(ranked);
  std::vector<RankedValue> values;
  for (const RankedRow& row : ranked)
    values.push_back({row.score, row.score + random.uniform(), row.cluster});
  check_influence(values);
}

TEST_CASE(
    "a weighted score is that of rows repeated as often, and a perfect share is not certain") {
  const auto targets = Targets({TargetForm::label, {Target{}}, {"no", "yes"}});
  Random random(3);
  Evaluation weighted(targets, 0.5);
  Evaluation repeated(targets, 0.5);
  Evaluation perfect(targets, 0.5);
  for (std::uint32_t row = 0; row < 100; ++row) {
    const double p = random.uniform();
    const std::array prediction{1 - p, p};
    const std::array label{random.uniform() < p ? 1.0 : 0.0};
    const std::uint32_t count = random.below(4);
    weighted.add({prediction, label, 0, {.weight = static_cast<float>(count)}});
    for (std::uint32_t i = 0; i < count; ++i) repeated.add({prediction, label});
    perfect.add({prediction, std::array{std::round(p)}, 0, {.cluster = row}});
  }
  const Scores scores = scores_of(weighted, metrics_for(targets));
  for (const auto& [name, value] : scores_of(repeated, metrics_for(targets)))
    CHECK(find_score(scores, "weighted_" + name).value() == doctest::Approx(value));
  CHECK(estimate(perfect, std::array{Metric::accuracy}).back().interval.low ==
        doctest::Approx(0.963).epsilon(0.001));
}

}  // namespace

}  // namespace vnet::test
