#include <nlohmann/json.hpp>
// Tasks, labels, splits and weights.

#include <fmt/format.h>

#include <set>
#include <tuple>
#include <utility>

#include "vnet/data/targets/targets.hpp"
#include "vnet/model/file/preprocessing_json.hpp"

#include "support/tables.hpp"

namespace vnet::test {
namespace {

Targets targets_of(const Words& labels, Words assignments = {}) {
  assignments.emplace_back("data.target=x");
  return plan_for(table_with(labels), assignments).preprocessing.targets;
}

// 100 rows over 50 days and 10 shops; every fifth is fraud.
std::string shop_table(const std::function<bool(std::uint32_t)>& altered = {}) {
  std::string text = "day,shop,amount,kind,w,y\n";
  for (std::uint32_t row = 0; row < 100; ++row) {
    const bool other = altered && altered(row);
    text += fmt::format("{},s{},{},{},{},{}\n", row * 37 % 50, row * 7 % 100 / 10,
                        other ? (row % 2 == 0 ? "" : "999") : std::to_string(row % 13),
                        other ? (row % 2 == 0 ? "new" : "KIND1") : fmt::format("kind{}", row % 3),
                        1 + row % 2 * 2, row % 5 == 0 ? "fraud" : "ok");
  }
  return text;
}

TEST_CASE_FIXTURE(Scratch, "classes are the labels, sorted by value or else by bytes") {
  CHECK(targets_of({"1", "-1"}).classes == Words{"-1", "1"});
  CHECK(targets_of({"10", "9", "20.0", "20"}).classes == Words{"9", "10", "20"});
  CHECK(targets_of({"b", "B", "apple", "Apple", "apple"}).classes == Words{"B", "apple", "b"});
  CHECK(targets_of({"010", "09"}).classes == Words{"09", "010"});
  CHECK(targets_of({"no", "yes"}, {"data.positive=No"}).positive == 0);
  check_refused(Failure::file, {"only one class, \"a\""}, [] { targets_of({"a"}); });
  check_refused(Failure::usage, {"data.positive", "\"yes\""},
                [] { targets_of({"no", "yes"}, {"data.positive=yse"}); });
  check_refused(Failure::file, {"line 2", "\"a\" cannot be a target", "--task classification"},
                [] { targets_of({"a", "b"}, {"loss=MSE"}); });
}

TEST_CASE_FIXTURE(Scratch, "the task and the loss follow from the config and the target") {
  const auto loss_for = [](const Words& labels, const std::string& assignment) {
    return plan_for(table_with(labels), {"data.target=x", assignment}).spec.training.loss.type;
  };
  const auto outputs = [](int count) {
    return fmt::format(R"(layers=[{{"type": "Linear", "out_features": {}}}])", count);
  };
  CHECK(loss_for({"1", "2", "3"}, outputs(3)) == LossKind::categorical_cross_entropy);
  CHECK(loss_for({"1", "2", "3"}, outputs(1)) == LossKind::mean_squared_error);
  CHECK(loss_for({"1", "2"}, outputs(1)) == LossKind::binary_cross_entropy);
  CHECK(loss_for({"1", "2"}, "seed=1") == LossKind::categorical_cross_entropy);
  CHECK(loss_for({"1", "2"}, "data.task=regression") == LossKind::mean_squared_error);
  CHECK(loss_for({"1.5", "2"}, "seed=1") == LossKind::mean_squared_error);
  check_refused(Failure::usage, {"ends with 4 outputs", "2 classes"},
                [&] { loss_for({"a", "b"}, outputs(4)); });
  check_refused(Failure::usage, {"Sigmoid", "does not go with"}, [&] {
    targets_of({"a", "b"}, {outputs(2), "layers.1=Sigmoid", "loss=CategoricalCrossEntropy"});
  });

  const std::string one_each = "x,a,b\n1,1,0\n2,0,1\n5,0,1\n";
  CHECK(plan_for(one_each, {R"(data.target=["a", "b"])"}).preprocessing.targets.form ==
        TargetForm::one_hot);
  CHECK(plan_for(one_each + "7,1,1\n", {R"(data.target=["a", "b"])"}).preprocessing.targets.form ==
        TargetForm::multi_label);
  CHECK(plan_for(one_each + "7,2,1\n", {R"(data.target=["a", "b"])"}).preprocessing.targets.form ==
        TargetForm::values);
  check_refused(Failure::file, {"line 5", "add up to 2"}, [&] {
    std::ignore = plan_for(one_each + "7,1,1\n",
                           {R"(data.target=["a", "b"])", "loss=CategoricalCrossEntropy"});
  });
}

TEST_CASE_FIXTURE(Scratch,
                  "a regression target is standardised only where the network can follow") {
  const Words values{"10.5", "30.5"};
  CHECK(targets_of(values).columns[0].scaling == Scaling{20.5, 10});
  CHECK(targets_of(values, {"data.scale=none"}).columns[0].scaling == Scaling{});
  CHECK(targets_of(values, {R"(layers=[{"type": "Linear", "out_features": 1}, "ReLU"])"})
            .columns[0]
            .scaling == Scaling{});
  check_refused(Failure::file, {"line 3", "above 0"},
                [] { targets_of({"1", "0"}, {"data.target_transform=log"}); });

  const Model model =
      model_for("x,y\n0,10\n1,1000\n", {"data.target_transform=log", "train.epochs=200"});
  const Words lines = lines_of(predict_for(model, "x\n0\n1\n").text);
  CHECK(std::stod(lines.at(1)) == doctest::Approx(10).epsilon(0.01));
  CHECK(std::stod(lines.at(2)) == doctest::Approx(1000).epsilon(0.01));
}

TEST_CASE_FIXTURE(Scratch, "rows without a target are left out and counted") {
  const Planned plan = plan_for(table_with({"a", "b", "NA"}), {"data.target=x"});
  CHECK(plan.rows.train->sample().rows.size() == 16);
  check_mentions(plan.warnings, {"8 rows with a missing target", "line 4"});
}

TEST_CASE_FIXTURE(Scratch, "shares are drawn by class, by time or by group") {
  const Planned random = plan_for(shop_table(), {"data.validation=0.2", "data.test=0.1"});
  CHECK(random.rows.validation->count_strata(random.targets()) == std::vector<std::size_t>{4, 16});
  CHECK(random.rows.test->count_strata(random.targets()) == std::vector<std::size_t>{2, 8});
  CHECK(random.rows.train->sample().rows.size() == 70);
  CHECK(plan_for(shop_table(), {"data.test=0.1"}).rows.test->sample().rows ==
        random.rows.test->sample().rows);
  CHECK(plan_for(shop_table(), {"data.test=0.1", "seed=2"}).rows.test->sample().rows !=
        random.rows.test->sample().rows);

  const Planned timed =
      plan_for(shop_table(), {"data.validation=0.2", "data.test=0.1", "data.split.time=day"});
  CHECK(timed.rows.test->sample().rows.size() == 10);
  for (const std::uint32_t row : timed.rows.test->sample().rows) CHECK(row * 37 % 50 >= 45);
  for (const std::uint32_t row : timed.rows.train->sample().rows) CHECK(row * 37 % 50 < 35);

  const Planned grouped = plan_for(shop_table(), {"data.test=0.28", "data.split.group=shop"});
  std::set<std::uint32_t> shops;
  for (const std::uint32_t row : grouped.rows.test->sample().rows) shops.insert(row * 7 % 100 / 10);
  CHECK(grouped.rows.test->sample().rows.size() == 30);
  CHECK(shops.size() == 3);
  CHECK(grouped.feature_names() == Words{"day", "amount", "kind", "w"});

  check_refused(Failure::file, {"2 rows are too few", "data.validation"},
                [] { std::ignore = plan_for("x,y\n1,a\n2,b\n", {"data.validation=0.1"}); });
  check_refused(Failure::usage, {"neither dates nor numbers"}, [] {
    std::ignore = plan_for(shop_table(), {"data.test=0.1", "data.split.time=kind"});
  });
}

TEST_CASE_FIXTURE(Scratch,
                  "the features of held-out rows change no statistic, category or weight") {
  const Words settings{"data.validation=0.2", "data.test=0.2", "train.early_stopping=false",
                       "data.split.id=day"};
  const RowList training = plan_for(shop_table(), settings).rows.train->sample().rows;
  const auto fitted = [&](const std::string& table) {
    const Model model = model_for(table, settings);
    return std::pair(model.tensors(), write_preprocessing(model.data().preprocessing));
  };
  const auto expected = fitted(shop_table());
  const auto is_training = [&](std::uint32_t row) {
    return std::ranges::binary_search(training, row);
  };
  CHECK((fitted(shop_table([&](std::uint32_t row) { return !is_training(row); })) == expected));
  CHECK(
      (fitted(shop_table([&](std::uint32_t row) { return row == training.front(); })) != expected));
}

TEST_CASE_FIXTURE(Scratch, "row and class weights multiply, and have a mean of one") {
  const auto first_weights = [](const Words& assignments) {
    const Planned plan = plan_for(shop_table(), assignments);
    return std::vector{plan.rows.train->sample().data->weights(0, 0),
                       plan.rows.train->sample().data->weights(1, 0)};
  };
  CHECK(first_weights({"data.weight=w"}) == std::vector{0.5F, 1.5F});
  CHECK(first_weights({"train.class_weight=balanced"}) == std::vector{2.5F, 0.625F});
  CHECK(first_weights({"data.weight=w", "train.class_weight.fraud=6"}) == std::vector{1.5F, 0.75F});
  check_refused(Failure::usage, {"train.class_weight", "\"fraud\""},
                [&] { first_weights({"train.class_weight.fruad=6"}); });
  check_refused(Failure::file, {"line 2", "negative"},
                [] { std::ignore = plan_for(table_with({"-1"}), {"data.weight=x"}); });
}

}  // namespace
}  // namespace vnet::test
