// A look inside training: each layer's figures, and the advice that follows from them.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <string>
#include <vector>

#include "vnet/model/file/safetensors.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

Tensor tensor_of(const std::vector<std::size_t>& shape, const std::vector<float>& values) {
  Tensor tensor = Tensor::from_shape(shape);
  std::ranges::copy(values, tensor.data());
  return tensor;
}

TEST_CASE_FIXTURE(Scratch, "a layer's health is what its weights and the rows give") {
  // The first unit passes x on, the second is dead, and the third is always 9.
  const Tensors tensors{{"0.weight", tensor_of({3, 1}, {1, 0, 0})},
                        {"0.bias", tensor_of({3}, {0, -1, 9})},
                        {"2.weight", tensor_of({2, 3}, {0, 0, 0, 0, 0, 1})},
                        {"2.bias", tensor_of({2}, {0, 0})},
                        {"4.weight", tensor_of({1, 2}, {0, 2})},
                        {"4.bias", tensor_of({1}, {0})}};
  write_file("start", encode_safetensors(HostTensors(tensors), {}));
  write_file("t.csv", "x,y\n1.5,0.5\n2.5,1.5\n");
  write_file("c.json", R"({"data": {"train": "t.csv", "target": "y", "scale": "none"},
    "layers": [{"type": "Linear", "out_features": 3}, "ReLU", {"type": "Linear", "out_features": 2},
               "Tanh", {"type": "Linear", "out_features": 1}],
    "optimizer": {"learning_rate": 1e-4}, "train": {"epochs": 0}, "init_from": "start"})");
  const auto trained = succeed("vnet train --config c.json --json --report r.html").json();
  const auto& health = trained["health"];
  REQUIRE(health.size() == 3);
  CHECK(health[0]["dead"] == 0.3333);
  CHECK(health[1]["layer"] == "2");
  CHECK(health[1]["saturated"] == 0.5);
  CHECK(health[2]["weight_norm"] == 2);
  // The mean error is 1, so the last layer's bias and its second weight each have a gradient of 2.
  CHECK(health[2]["gradient_norm"] == 2.828);
  CHECK(std::abs(health[2]["update_ratio"].get<double>() / (1e-4 * std::sqrt(2)) - 1) < 0.05);

  const auto stored = succeed("vnet inspect c.safetensors --json").json();
  CHECK(stored["health"] == health);
  CHECK(stored["metrics"]["train_rmse"] == trained["metrics"]["train_rmse"]);
  check_mentions(succeed("vnet inspect c.safetensors").out, {"update_ratio", "0.3333", "rmse"});
  check_mentions(contents("r.html"), {"Health of the layers", "0.3333"});
}

TEST_CASE_FIXTURE(Scratch, "the first advice mends a network that does not learn") {
  write_file("c.json", fmt::format(R"({{"seed": 1, "data": {{"train": "{}", "target": "species"}},
    "layers": [{{"type": "Linear", "out_features": 32}}, "ReLU", {{"type": "Linear", "out_features": 32}},
               "ReLU", {{"type": "Linear", "out_features": 3}}],
    "optimizer": {{"learning_rate": 0.03, "momentum": 0.9}}}})",
                                   source_path("data/penguins.csv")));
  const auto advice_on = [](const std::string& flags) {
    const auto run = shell("vnet train --config c.json --json " + flags).json();
    return run.contains("error") ? run["error"]["hint"].get<std::string>() : run["notices"].dump();
  };
  const std::regex proposal(R"(try(( --set [\w.]+=[\w.+-]+)+))");
  CHECK_FALSE(std::regex_search(advice_on(""), proposal));
  for (const auto& [fault, cause] :
       {std::pair("--set optimizer.learning_rate=3", "is too high"),
        {"--set optimizer.learning_rate=0.00003", "is too low"},
        {"--set data.scale=none", "not scaled"},
        {"--set layers.1=Tanh --set layers.3=Tanh --set layers.0.init_scale=100 "
         "--set layers.2.init_scale=100",
         "saturated"}}) {
    const std::string advice = advice_on(fault);
    check_mentions(advice, {cause});
    std::smatch flags;
    REQUIRE_MESSAGE(std::regex_search(advice, flags, proposal), advice);
    const auto mended =
        succeed(fmt::format("vnet train --config c.json --json {}{}", fault, flags.str(1))).json();
    CHECK(mended["metrics"]["train_accuracy"] > 0.95);
  }
}

TEST_CASE_FIXTURE(Scratch, "a checkpoint is scored, folders are made, and a log may be a table") {
  const std::string iris = R"( --config "$SOURCE/configs/iris.json" --json )";
  const std::string train = "vnet train" + iris +
                            "--set data.validation=0.1 --output a/b/m --checkpoint c/k "
                            "--log logs/run.csv";
  const auto trained = succeed(train).json();
  CHECK(succeed("vnet eval" + iris + "--weights c/k").json()["metrics"] ==
        succeed("vnet eval" + iris + "--weights a/b/m").json()["metrics"]);

  const Words log = lines_of(contents("logs/run.csv"));
  REQUIRE(log.size() == 61);
  CHECK(log[0].starts_with("epoch,loss,learning_rate,seconds,val_loss,"));
  CHECK(log[60].starts_with("60," + trained["history"][59]["loss"].dump() + ",0.01,"));
  // A log replaces an earlier log, but no other table.
  succeed(train);
  write_file("mine.csv", "a,b\n1,2\n");
  check_fails(2, train + " --log new/../mine.csv", {"would overwrite"});
}

TEST_CASE_FIXTURE(Scratch, "PyTorch's tensors come in by their names, with their inputs' scale") {
  const Tensors tensors{{"model.head.weight", tensor_of({1, 1}, {3})},
                        {"model.head.bias", tensor_of({1}, {0.5F})},
                        {"fc1.weight", tensor_of({1, 2}, {1, 2})},
                        {"fc1.bias", tensor_of({1}, {-1})}};
  write_file("net", encode_safetensors(HostTensors(tensors), {}));
  write_file("t.csv", "a,b,y\n14.5,0.5,1.5\n9.5,2.5,2.5\n");
  write_file("c.json", R"({"init_from": "net", "train": {"epochs": 0},
    "data": {"train": "t.csv", "target": "y", "scale": {"mean": [10.5, 1], "std": [4, 0.5]}},
    "layers": [{"type": "Linear", "out_features": 1, "name": "fc1"}, "Softplus",
               {"type": "DenseLayer", "n_neurons": 1, "name": "model.head"}]})");
  const std::string train = "vnet train --config c.json ";
  succeed(train);
  const Words lines = lines_of(succeed("vnet predict --config c.json --data t.csv").out);
  CHECK(std::stod(lines.at(1)) == doctest::Approx(3 * std::log1p(std::exp(1 - 2 - 1)) + 0.5));
  CHECK(std::stod(lines.at(2)) == doctest::Approx(3 * std::log1p(std::exp(-0.25 + 6 - 1)) + 0.5));
  check_fails(2, train + "--set layers.0.name=fc2", {"layers[0].name", R"(did you mean "fc1"?)"});
  check_fails(2, train + "--set 'data.scale.std=[1, 2, 3]'", {"3 values", "2 columns"});

  // A tensor that has the position of a named layer must not be dropped unseen.
  Tensors more = tensors;
  more.emplace("0.bias", tensor_of({1}, {0}));
  write_file("net", encode_safetensors(HostTensors(more), {}));
  check_fails(2, train, {R"(no layer takes the tensor "0.bias")"});
}

}  // namespace
}  // namespace vnet::test
