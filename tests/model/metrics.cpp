#include <nlohmann/json.hpp>

#include <tuple>

#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/model/metrics/tally.hpp"

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

Truth as_matrix(const nlohmann::json& rows) {
  Truth matrix = Truth::from_shape({rows.size(), rows[0].size()});
  for (std::size_t i = 0; i < matrix.size(); ++i)
    matrix.flat(i) = rows[i / rows[0].size()][i % rows[0].size()];
  return matrix;
}

TEST_CASE("metrics equal scikit-learn's, on ties and absent classes too") {
  const auto cases =
      nlohmann::json::parse(contents(source_path("tests/fixtures/sklearn-metrics.json")));
  REQUIRE(cases.size() > 5);
  for (const auto& [name, entry] : cases.items()) {
    const Truth truth = as_matrix(entry["truth"]);
    const Predictions predictions = as_matrix(entry["predictions"]);
    const auto targets =
        Targets({target_form_names.parse(entry["form"].get<std::string>()),
                 std::vector<Target>(truth.shape(1)), Words(predictions.shape(1))});
    Evaluation evaluation(targets, 0.5);
    for (std::size_t row = 0; row < truth.shape(0); ++row) {
      std::vector<double> observed;
      append_observed(targets, row_of(truth, row), observed);
      evaluation.add({row_of(predictions, row), observed});
    }
    for (const auto& [metric, expected] : entry["metrics"].items()) {
      INFO(name, ": ", metric);
      const double value = score_of(evaluation, metric_names.parse(metric));
      CHECK((expected.is_null() ? std::isnan(value)
                                : value == doctest::Approx(expected.get<double>()).epsilon(1e-9)));
    }
  }
}

TEST_CASE("brier, lift, mape and wape are what their definitions give by hand") {
  const Targets classes({TargetForm::label, std::vector<Target>(1), Words(2)});
  Evaluation decided(classes, 0.5);
  for (const auto& [p, label] : {std::pair(0.9, 1.0), {0.6, 0.0}, {0.2, 0.0}, {0.1, 0.0}})
    decided.add({std::array{1 - p, p}, std::array{label}});
  CHECK(score_of(decided, Metric::brier) == doctest::Approx((0.01 + 0.36 + 0.04 + 0.01) / 4));
  CHECK(score_of(decided, Metric::lift) == doctest::Approx(0.5 / 0.25));

  const Targets values({TargetForm::values, std::vector<Target>(1), {}});
  Evaluation predicted(values, 0.5);
  predicted.add({std::array{11.0}, std::array{10.0}});
  predicted.add({std::array{-1.0}, std::array{-2.0}});
  CHECK(score_of(predicted, Metric::mape) == doctest::Approx((0.1 + 0.5) / 2));
  CHECK(score_of(predicted, Metric::wape) == doctest::Approx(2.0 / 12));
  predicted.add({std::array{1.0}, std::array{0.0}});
  CHECK(std::isnan(score_of(predicted, Metric::mape)));
  CHECK(score_of(predicted, Metric::wape) == doctest::Approx(3.0 / 12));
}

TEST_CASE("cost, gini, ks, bias and kappa are what their definitions give by hand") {
  Targets classes({TargetForm::label, std::vector<Target>(1), Words(2)});
  classes.stakes.false_negative = 5;
  Evaluation decided(classes, 0.5);
  for (const auto& [p, label] :
       {std::pair(0.9, 1.0), {0.6, 0.0}, {0.4, 1.0}, {0.2, 0.0}, {0.1, 0.0}})
    decided.add({std::array{1 - p, p}, std::array{label}});
  CHECK(score_of(decided, Metric::cost) == doctest::Approx((1 + 5) / 5.0));
  CHECK(score_of(decided, Metric::gini) == doctest::Approx(2 * 5 / 6.0 - 1));
  CHECK(score_of(decided, Metric::ks) == doctest::Approx(1 - 1 / 3.0));
  CHECK(score_of(decided, Metric::bias) == doctest::Approx(2.2 / 2 - 1));
  CHECK(score_of(decided, Metric::kappa) == doctest::Approx((0.6 - 0.52) / (1 - 0.52)));

  const Targets values({TargetForm::values, std::vector<Target>(1), {}});
  Evaluation predicted(values, 0.5);
  for (const auto& [guess, actual] : {std::pair(0.8, 1.0), {3.2, 2.0}, {2.9, 4.0}})
    predicted.add({std::array{guess}, std::array{actual}});
  CHECK(score_of(predicted, Metric::bias) == doctest::Approx(6.9 / 7 - 1));
  CHECK(score_of(predicted, Metric::gini) == doctest::Approx((1 + 3 - 2) / (1 + 3 + 2.0)));
  // The predictions round to 1, 3 and 3, whose squared gaps to all three targets add up to 22.
  CHECK(score_of(predicted, Metric::kappa) == doctest::Approx(1 - 2 / (22 / 3.0)));
  predicted.add({std::array{1.0}, std::array{0.5}});
  CHECK(measurable(predicted, std::array{Metric::kappa}).empty());
}

TEST_CASE("a fitted threshold meets its goal, between two scores") {
  using Goal = ThresholdSpec::Goal;
  const Ranking ranking = rank({{0.875F, true},
                                {0.75F, true},
                                {0.625F, false},
                                {0.5F, true},
                                {0.375F, false},
                                {0.25F, false},
                                {0.125F, false}});
  CHECK(fit_threshold(ranking, {Goal::f1}).value == 0.4375);
  CHECK(fit_threshold(ranking, {Goal::precision, 0.9}).value == 0.6875);
  CHECK(fit_threshold(ranking, {Goal::recall, 0.9}).value == 0.4375);
  CHECK(fit_threshold(ranking, {Goal::recall, 0.3}).value == 0.6875);
  CHECK(fit_threshold(ranking, {.goal = Goal::cost, .false_positive = 1, .false_negative = 3})
            .value == 0.4375);
  CHECK(fit_threshold(ranking, {.goal = Goal::cost, .false_positive = 3, .false_negative = 1})
            .value == 0.6875);
  CHECK(fit_threshold(ranking, {Goal::top, 0.4}).value == 0.5625);
  CHECK_FALSE(fit_threshold(rank({{0.9F, false}, {0.5F, true}}), {Goal::precision, 0.9}).reached);
}

TEST_CASE("a gate compares as written, and an undefined metric fails it") {
  const auto passes = [](const char* rule, double value) {
    return judge(std::vector{Requirement::parse(rule)}, {{"f1", value}}).front().passed;
  };
  CHECK(passes("f1 >= 0.5", 0.5));
  CHECK(passes("f1<=0.5", 0.5));
  CHECK_FALSE(passes("f1>0.5", 0.5));
  CHECK_FALSE(passes("f1<0.5", 0.5));
  CHECK_FALSE(passes("f1<=1", NAN));
  for (const char* rule : {"f1", "f1=0.5", ">=1", "f1>=", "f1>=88%", "f1>=nan"}) {
    check_refused(Failure::usage, {rule}, [&] { std::ignore = Requirement::parse(rule); });
  }
}

}  // namespace
}  // namespace vnet::test
