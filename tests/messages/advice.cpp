// What a run points out to someone who is new to vnet.

#include <fmt/format.h>

#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// `cause` is written only after the event, and so is `cost`. `shop` only leans towards it.
std::string table_with_leaks() {
  std::string text = "x,shop,cause,cost,y\n";
  for (int i = 0; i < 120; ++i) {
    const bool event = i % 3 == 0;
    text += fmt::format("{},{},{},{},{}\n", i % 7, event || i == 100 ? "north" : "south",
                        event ? (i % 2 == 0 ? "fire" : "flood") : "",
                        event ? std::to_string(i % 11) : "", event ? 1 : 0);
  }
  return text;
}

constexpr const char* train_iris = R"(vnet train --config "$SOURCE/configs/iris.json" --output m )";

TEST_CASE_FIXTURE(Scratch,
                  "a column whose categories or gaps give the target away is pointed out") {
  const std::string notices = plan_for(table_with_leaks()).notices;
  check_mentions(notices, {R"("cause" alone settles the target "y")", R"("cost" alone settles)"});
  CHECK(notices.find("shop") == std::string::npos);
  CHECK(notices.find(R"("x")") == std::string::npos);
}

TEST_CASE_FIXTURE(Scratch, "a gate in percent is pointed out before training, and still fails") {
  const Finished run =
      shell(std::string(train_iris) + "--require 'accuracy>=80' --require 'accuracy<=100'");
  CHECK(run.code == 1);
  check_mentions(run.err, {R"("accuracy>=80" cannot pass)", "0.8"});
  CHECK(run.err.find("<=100\" cannot") == std::string::npos);
}

TEST_CASE_FIXTURE(Scratch, "the result names the report") {
  check_mentions(succeed(std::string(train_iris) + "--report r.html").out, {"Wrote r.html"});
}

TEST_CASE_FIXTURE(Scratch, "Python's names lead to vnet's") {
  for (const auto& [flags, hint] :
       {std::pair("--set optimizer.lr=1", "\"learning_rate\"?"),
        {"--require 'roc_auc>0.5'", "\"auc\"?"},
        {"--set loss=CrossEntropyLoss", "\"CategoricalCrossEntropy\"?"}})
    check_fails(2, std::string(train_iris) + flags, {hint});
  check_fails(2, "vnet eval --model m", {"did you mean --weights?"});
}

TEST_CASE_FIXTURE(Scratch, "all absent columns are named, and an absent target points to predict") {
  succeed(train_iris);
  check_fails(3, R"(cut -d, -f3- "$SOURCE/data/iris.csv" | vnet predict --weights m --data -)",
              {"sepal_length", "also lacks \"sepal_width\""});
  check_fails(3, R"(cut -d, -f-4 "$SOURCE/data/iris.csv" | vnet eval --weights m --data -)",
              {"species", "use vnet predict"});
}

TEST_CASE_FIXTURE(Scratch, "a column in single quotes is found without them") {
  const Planned plan =
      plan_for(replaced(clean_table(), "colour,y", "'colour','y'"), {"data.ignore=colour"});
  CHECK(plan.preprocessing.targets.names() == Words{"'y'"});
  CHECK(plan.feature_names() == Words{"size", "count"});
}

TEST_CASE_FIXTURE(Scratch, "check tries the paths of a search") {
  const std::string check = R"(vnet check --config "$SOURCE/configs/iris.json" --set )";
  succeed(check + "'search.layers.0.out_features=[4, 8]'");
  check_fails(2, check + "'search.layers.9.rate=[0.1]'", {"search: cannot set layers.9.rate"});
}

TEST_CASE_FIXTURE(Scratch, "an ensemble without held-out rows is offered a gate on its folds") {
  check_fails(2, std::string(train_iris) + "--set data.test=null --set ensemble=2",
              {"fold_accuracy"});
}

TEST_CASE_FIXTURE(Scratch, "a GPU's dtype trains in float32 on the CPU, and says so") {
  succeed(train_iris);
  const Tensors plain = Model::load("m").tensors();
  check_mentions(succeed(std::string(train_iris) + "--set train.dtype=tf32").err, {"uses float32"});
  CHECK(Model::load("m").tensors() == plain);
  check_mentions(
      succeed("VNET_SIMD=avx2 " + std::string(train_iris) + "--set train.dtype=bfloat16").err,
      {"avx512_bf16", "uses float32"});
}

}  // namespace
}  // namespace vnet::test
