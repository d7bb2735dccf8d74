// Settings that are wrong in themselves, or for the data that they meet.

#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/spec/config.hpp"

#include "messages/refusals.hpp"
#include "support/networks.hpp"

namespace vnet::test {
namespace {

TEST_CASE("a setting that cannot be read says how to write it") {
  check_refused(Failure::usage, {"the requirement \"accuracy=0.9\"", "'accuracy>=0.88'"},
                [] { std::ignore = spec_of(R"({"require": "accuracy=0.9"})"); });
  check_refused(Failure::usage, {"cannot set \"a.a.", "nested too deeply"}, [] {
    std::ignore = Config::parse("{}").with_assignment(join(Words(40, "a"), ".") + "=1");
  });
}

TEST_CASE_FIXTURE(Scratch, "a loss must fit the task and the last layer") {
  const std::string clean = clean_table();
  check_plans_refused(Failure::usage,
                      {{clean,
                        {one_layer(1), "loss=CategoricalCrossEntropy"},
                        {"an output for each class", "BinaryCrossEntropy"}},
                       {clean,
                        {one_layer(1), "data.target=size", "loss.label_smoothing=0.1"},
                        {"loss.label_smoothing does not apply to MeanSquaredError", "remove it"}},
                       {clean,
                        {"data.target=size", "data.task=regression", "loss=BinaryCrossEntropy"},
                        {"BinaryCrossEntropy is for classes", "MeanSquaredError"}},
                       {clean,
                        {one_layer(2), "data.task=classification", "loss=MSE"},
                        {"must give probabilities", "Softmax or Sigmoid"}}});
}

TEST_CASE_FIXTURE(Scratch, "a setting for another task is refused") {
  const std::string clean = clean_table();
  check_plans_refused(
      Failure::usage,
      {{clean,
        {"data.task=classification", "data.target_transform=log"},
        {"data.target_transform is for a regression", "--task regression"}},
       {clean,
        {"data.target=colour", "data.positive=red"},
        {"data.positive is for a target with two classes", "remove it"}},
       {clean,
        {"data.target=size", "train.class_weight=balanced"},
        {"train.class_weight needs rows that have one class each", "data.weight"}},
       {"x,a,b\n1,0,1\n2,1,1\n3,1,0\n",
        {R"(data.target=["a", "b"])", "threshold=f1"},
        {"threshold can be fitted only for two classes", "make it a number"}},
       {clean, {"data.target=size", "threshold=0.3"}, {"is a regression", "leave it out"}}});
}

TEST_CASE_FIXTURE(Scratch, "a setting that needs validation rows says how to get some") {
  const std::string clean = clean_table();
  check_plans_refused(
      Failure::usage,
      {{clean, {one_layer(2), "threshold=f1"}, {"none of the class \"yes\"", "data.validation"}},
       {clean,
        {one_layer(2), "train.early_stopping=true"},
        {"watches val_loss", "data.validation"}},
       {clean,
        {one_layer(2), "data.test=0.2", "train.early_stopping.metric=test_loss"},
        {"train.early_stopping.metric cannot be \"test_loss\"", "val_loss"}}});
}

TEST_CASE_FIXTURE(Scratch, "a column must be named so that one is meant") {
  const std::string clean = clean_table();
  check_plans_refused(
      Failure::usage,
      {{clean, {"data.weight=co*"}, {"data.weight: \"co*\" matches 2 columns", "name one column"}},
       {clean,
        {R"(data.missing={"2": "-1"})"},
        {"data.missing: \"2\" is not a column's name", "write \"count\""}}});
}

/// The first of three ranks, of which the last always says something else.
struct WithOddRank final : Ranks {
  [[nodiscard]] std::size_t size() const override { return 3; }
  [[nodiscard]] std::vector<std::string> gather(std::string_view bytes) override {
    return {std::string(bytes), std::string(bytes), "something else"};
  }
};

TEST_CASE_FIXTURE(Scratch, "the rank that was given another config is named") {
  Planned plan = plan_for(clean_table(), {one_layer(2)});
  WithOddRank ranks;
  check_refused(Failure::usage, {"ranks 0 and 2 were given different configs", "the same command"},
                [&] { require_same_runs(plan, ranks); });
}

}  // namespace
}  // namespace vnet::test
