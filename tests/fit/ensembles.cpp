// Folds, members, calibration, and what the default recipe does to columns.

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "vnet/data/dataset/split.hpp"
#include "vnet/model/metrics/calibration.hpp"
#include "vnet/model/networks.hpp"

#include "support/tables.hpp"

namespace vnet::test {
namespace {

constexpr const char* linear_layers = R"(layers=[{"type": "Linear", "out_features": 2}])";

// 120 rows in 30 towns and 12 days; a quarter are `yes`.
std::string towns_table() {
  std::string text = "x,town,day,y\n";
  for (int i = 0; i < 120; ++i)
    text += fmt::format("{},t{},{},{}\n", i * 37 % 101 * 0.5, i % 30, i / 10,
                        i % 4 == 0 ? "yes" : "no");
  return text;
}

Prepared fold_of(const std::string& split, std::size_t index) {
  write_file("data.csv", towns_table());
  Notes notes;
  return prepare(Config::parse(R"({"data": {"train": "data.csv", "target": "y"}})")
                     .with_assignment(linear_layers)
                     .with_assignment(split),
                 {.seed = 1, .threads = 1, .fold = Fold{index, 3}}, notes);
}

TEST_CASE_FIXTURE(Scratch,
                  "each member is judged on its own stratified fold and trains on the rest") {
  const Planned plan = plan_for(towns_table(), {linear_layers, "ensemble=6"});
  std::set<std::uint32_t> judged;
  for (const auto& [train, own] : plan.rows.of_members(plan.spec)) {
    CHECK(train->sample().rows == without(plan.rows.train->sample().rows, own->sample().rows));
    CHECK(std::ranges::count_if(own->sample().rows,
                                [](std::uint32_t row) { return row % 4 == 0; }) == 5);
    judged.insert(own->sample().rows.begin(), own->sample().rows.end());
  }
  CHECK(judged.size() == 120);
  CHECK(plan_for(towns_table(), {linear_layers, "ensemble=2"})
            .rows.folds.back()
            .train->sample()
            .rows.size() == 96);
  check_refused(Failure::file, {"24 rows are too few", "ensemble"},
                [] { std::ignore = plan_for(clean_table(), {linear_layers, "ensemble=25"}); });
}

TEST_CASE_FIXTURE(Scratch,
                  "folds follow data.split, and the preprocessing sees only training rows") {
  for (std::size_t index = 0; index < 3; ++index) {
    const Prepared by_time = fold_of(R"(data.split={"time": "day"})", index);
    CHECK(by_time.rows.train->sample().rows.size() == 30 * (index + 1));
    CHECK(by_time.rows.test->sample().rows.front() == by_time.rows.train->sample().rows.back() + 1);
    CHECK(by_time.preprocessing.features.back().highest == 3 * index + 2);

    const Prepared by_group = fold_of(R"(data.split={"group": "town"})", index);
    std::set<std::uint32_t> towns;
    for (const std::uint32_t row : by_group.rows.test->sample().rows) towns.insert(row % 30);
    CHECK(towns.size() == 10);
    CHECK(std::ranges::none_of(by_group.rows.train->sample().rows,
                               [&](std::uint32_t row) { return towns.contains(row % 30); }));

    const Prepared with_test = fold_of("data.test=0.25", index);
    const RowList test =
        plan_for(towns_table(), {linear_layers, "data.test=0.25"}).rows.test->sample().rows;
    CHECK(without(with_test.rows.train->sample().rows, test).size() == 60);
    CHECK(without(with_test.rows.test->sample().rows, test).size() == 30);
  }
}

TEST_CASE_FIXTURE(Scratch, "an ensemble predicts from the mean of its members' logits") {
  const Model model = model_for(towns_table(), {linear_layers, "ensemble=3"});
  const Tensors& tensors = model.tensors();
  CHECK(tensors.at("m0.0.weight") != tensors.at("m1.0.weight"));
  ModelData mean = model.data();
  mean.spec.ensemble = 1;
  Tensors means;
  for (const std::string name : {"0.weight", "0.bias"})
    means[name] =
        (tensors.at("m0." + name) + tensors.at("m1." + name) + tensors.at("m2." + name)) / 3;
  Members network = load_members(mean.spec, mean.preprocessing, means, 1);
  mean.weights = weights_of(network);
  CHECK(xt::allclose(model.predict_file("data.csv"), Model(mean).predict_file("data.csv"), 1e-5,
                     1e-6));
}

TEST_CASE("calibration finds the factor that makes probabilities honest") {
  const auto targets = Targets({TargetForm::label, {{"y"}}, {"no", "yes"}});
  Evaluation evaluation(targets, 0.5);
  for (int row = 0; row < 1'000; ++row)  // odds of 9, where the model says 3
    evaluation.add({std::array{0.25, 0.75}, std::array{row % 10 == 0 ? 0.0 : 1.0}});
  CHECK(fit_logit_factor(evaluation) == doctest::Approx(2).epsilon(0.015));
}

TEST_CASE_FIXTURE(Scratch, "calibration is refused where it has nothing to fit or to change") {
  check_refused(Failure::usage, {"train.calibrate", "held-out"}, [] {
    std::ignore = plan_for(clean_table(), {linear_layers, "train.calibrate=true"});
  });
  check_refused(Failure::usage, {"train.calibrate", "logits"}, [] {
    std::ignore = plan_for(clean_table(),
                           {linear_layers, "layers.1=Tanh", "ensemble=2", "train.calibrate=true"});
  });
}

TEST_CASE_FIXTURE(Scratch, "the soft scale keeps an outlier near the other values") {
  const Planned plan = plan_for(table_with({"1", "2", "3", "4", "5", "6", "7", "1e200"}),
                                {linear_layers, "data.scale=soft"});
  CHECK(plan.input(0)[4] == doctest::Approx(0.5 / 3.5).epsilon(0.002));
  CHECK(plan.input(0)[7] == doctest::Approx(3));
  const Planned sparse = plan_for(table_with({"0", "0", "0", "0", "0", "2", "2", "900"}),
                                  {linear_layers, "data.scale=soft"});
  CHECK(sparse.feature("x").input_scaling() == Scaling{0, 2});
}

TEST_CASE_FIXTURE(Scratch,
                  "a column of many categories is embedded, and a row's own one is not kept") {
  const Words layers{R"(layers=["Embedding", {"type": "Linear", "out_features": 2}])"};
  const std::string table = towns_table() + "1,alone,1,no\n";
  const Feature town = plan_for(table, layers).feature("town");
  CHECK(town.width() == 1);
  CHECK(town.categories.size() == 30);
  CHECK(town.rare.empty());
  const Predicted predicted =
      predict_for(model_for(table, layers), "x,town,day\n1,new,1\n1,other,1\n1,t3,1\n");
  const Words lines = lines_of(predicted.text);
  CHECK(lines[1] == lines[2]);
  CHECK(lines[1] != lines[3]);
  check_mentions(predicted.warnings, {"never seen"});
}

TEST_CASE_FIXTURE(Scratch, "the recipe counts the groups of a split as the split does") {
  const auto members_for = [](int groups) {
    std::string text = "x,shop,y\n";
    for (int i = 0; i < 120; ++i)
      text += std::to_string(i % 7) + (i < 60 ? ",shop " : ",SHOP ") + std::to_string(i % groups) +
              (i % 3 == 0 ? ",a\n" : ",b\n");
    return plan_for(text, {"layers=null", "data.split.group=shop"}).spec.ensemble;
  };
  CHECK(members_for(12) == 5);  // in 24 spellings
  CHECK(members_for(4) == 4);
  CHECK(members_for(2) == 1);
  CHECK(members_for(20) == 4 * 8);  // candidates, on each fold
}

TEST_CASE_FIXTURE(Scratch, "an ensemble's tensors may not have a lone network's beside them") {
  ModelData model = model_for(clean_table(), {"ensemble=2"}).data();
  Tensors tensors = model.weights->tensors();
  const auto [name, tensor] = *tensors.begin();
  tensors.emplace(name.substr(3), tensor);
  check_refused(Failure::usage, {"no layer takes"},
                [&] { std::ignore = load_members(model.spec, model.preprocessing, tensors, 2); });
}

}  // namespace
}  // namespace vnet::test
