#include <doctest/doctest.h>
#include <fmt/format.h>

#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"

#include "support/made_up.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

double own_error(Targets targets, const std::vector<std::vector<double>>& predictions,
                 const std::vector<double>& truth) {
  targets.columns = {{.name = "y"}};

  Evaluation evaluation(targets, 0.5);
  for (std::size_t row = 0; row < truth.size(); ++row)
    evaluation.add({predictions[row], {&truth[row], 1}});
  return score_of(evaluation, error_metric(targets));
}

TEST_CASE("the deviances and the pinball loss are scikit-learn's") {
  const std::vector<std::vector<double>> means{{0.5}, {0.5}, {2}, {2}};
  CHECK(own_error({.variance_power = 1}, means, {2, 0, 1, 4}) == doctest::Approx(1.4260151));
  CHECK(own_error({.variance_power = 1.5}, means, {2, 0, 1, 4}) == doctest::Approx(1.7781746));
  CHECK(own_error({.variance_power = 2}, means, {2, 0.5, 1, 4}) == doctest::Approx(1.0568528));
  CHECK(own_error({.quantiles = {0.1, 0.8}}, {{2, 0, 2}, {4, 3, 4}}, {1, 7}) ==
        doctest::Approx(0.775));
}

TEST_CASE_FIXTURE(Scratch, "quantiles lie where they should, and never cross") {
  const MadeUp table = noisy_line(1'000, 1);
  const Model model =
      model_for(table.text(), {R"(loss={"type": "Quantile", "quantiles": [0.1, 0.5, 0.51]})",
                               "recipe=fast", "train.epochs=10"});
  CHECK(lines_of(predict_for(model, table.text()).text).front() == "prediction,q_0.1,q_0.5,q_0.51");
  const Array quantiles = model.predict_file("data.csv");
  double below = 0;
  bool is_ordered = true;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    below += std::stod(table.rows[row].substr(table.rows[row].rfind(',') + 1)) < quantiles(row, 1)
                 ? 1
                 : 0;
    is_ordered = is_ordered && std::is_sorted(&quantiles(row, 1), &quantiles(row, 3) + 1) &&
                 quantiles(row, 0) == quantiles(row, 2);
  }
  CHECK(is_ordered);
  CHECK(std::abs(below - 100) < 40);
}

TEST_CASE_FIXTURE(Scratch, "counts near a billion with large weights are learned at every power") {
  const MadeUp table = made_up("x,w,y", 400, 1, [](Random& random, std::size_t row) {
    return fmt::format("{},1e12,{:.0f}", row % 2,
                       (row % 2 == 0 ? 1e9 : 3e9) * (0.9 + random.uniform() / 5));
  });
  for (const std::string loss :
       {"Poisson", R"({"type": "Tweedie", "power": 1})", R"({"type": "Tweedie", "power": 2})"}) {
    CAPTURE(loss);
    const Array means =
        model_for(table.text(), {"loss=" + loss, "data.weight=w", "recipe=fast", "train.epochs=20"})
            .predict_file("data.csv");
    CHECK(means(0, 0) == doctest::Approx(1e9).epsilon(0.05));
    CHECK(means(1, 0) == doctest::Approx(3e9).epsilon(0.05));
  }
}

TEST_CASE_FIXTURE(Scratch, "a target that does not suit its loss is refused with its row") {
  const auto plan_with = [](const char* last, const std::string& assignment) {
    return [=] {
      std::ignore = plan_for(fmt::format("x,y\n1,2.5\n2,3\n3,4\n4,{}\n", last), {assignment});
    };
  };
  check_refused(Failure::file, {"line 5", "at least 0"}, plan_with("-1", "loss=Poisson"));
  check_refused(Failure::file, {"line 5", "above 0"},
                plan_with("0", R"(loss={"type": "Tweedie", "power": 2})"));
  check_refused(Failure::file, {"line 5", "above -1"},
                plan_with("-1", "data.target_transform=log1p"));
}

}  // namespace
}  // namespace vnet::test
