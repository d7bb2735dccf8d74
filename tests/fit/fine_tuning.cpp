#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "vnet/core/array.hpp"
#include "vnet/core/files.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/tensor_source.hpp"
#include "vnet/model/file/safetensors.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

void save_shops(const Path& file, std::uint64_t seed, std::size_t shops,
                const std::string& new_shop = "") {
  made_up("x,shop,y", 600, seed, [&](Random& random, std::size_t row) {
    const double x = random.normal();
    const bool is_new = !new_shop.empty() && row % 3 == 0;
    const bool yes = is_new || x + 0.3 * random.normal() > 0.8;
    return fmt::format("{:.4f},{},{}", x, is_new ? new_shop : fmt::format("s{}", row % shops),
                       yes ? "yes" : "no");
  }).save(file);
}

TEST_CASE_FIXTURE(
    Scratch,
    "training on from a model keeps its decisions, its calibration and its threshold's goal") {
  save_shops("a.csv", 1, 3);
  const std::string train =
      "vnet train --data a.csv --target y --seed 1 --set data.test=0.2 --json --epochs 20 ";
  const auto first =
      succeed(train + "--set ensemble=2 --set 'threshold=recall>=0.99' --output first").json();
  const auto flipped =
      succeed(train + "--set init_from=first --set data.positive=no --epochs 0").json();
  CHECK(flipped["metrics"]["test_accuracy"] == first["metrics"]["test_accuracy"]);

  const auto second = succeed(train + "--set init_from=first --strict").json();
  CHECK(second["metrics"]["test_log_loss"] < 1.1 * first["metrics"]["test_log_loss"].get<double>());
  CHECK(second["threshold"] != first["threshold"]);
  const auto config = succeed("vnet inspect model.safetensors --json").json()["config"];
  CHECK((config["train"]["calibrate"] == true && config["threshold"] == "recall>=0.99"));
}

TEST_CASE_FIXTURE(Scratch, "a new, common category is added, and starts at zero") {
  for (
      const auto& [shops, layers] :
      {std::pair<std::size_t, std::string>(3, ""),
       {20, ""},
       {3,
        R"(--set 'layers=["BatchNorm", {"type": "Linear", "out_features": 2}]' --set optimizer.learning_rate=0.1)"}}) {
    CAPTURE(shops);
    save_shops("a.csv", 1, shops);
    save_shops("b.csv", 2, shops, "fresh");
    succeed(
        "vnet train --data a.csv --target y --seed 1 --set ensemble=1 --epochs 5 --output first " +
        layers);
    const std::string train_on =
        "vnet train --data b.csv --seed 1 --set init_from=first --strict --json ";
    const auto log_loss = [](const char* model) {
      return succeed(fmt::format("vnet eval --data b.csv --json --weights {}", model))
          .json()["metrics"]["log_loss"]
          .get<double>();
    };
    if (layers.empty()) {  // BatchNorm would move even at this rate
      check_mentions(succeed(train_on + "--set optimizer.learning_rate=0 --output still").err,
                     {"gains categories", "fresh"});
      CHECK(log_loss("still") == doctest::Approx(log_loss("first")));
    }
    CHECK(succeed(train_on + "--epochs 30").json()["metrics"]["train_accuracy"] > 0.9);
  }
}

TEST_CASE_FIXTURE(Scratch, "an imported regression gives its own predictions") {
  const Tensors tensors{{"0.weight", xt::full_like(Tensor::from_shape({1, 1}), 100)},
                        {"0.bias", xt::full_like(Tensor::from_shape({1}), 7)}};
  write_file("torch.safetensors", encode_safetensors(HostTensors(tensors), {}));
  write_file("t.csv", "x,y\n1,-93.5\n3,107.5\n");
  const auto imported =
      succeed(
          R"(vnet train --data t.csv --target y --epochs 0 --set init_from=torch.safetensors --set data.scale=standard --set 'layers=[{"type": "Linear", "out_features": 1}]' --json)")
          .json();
  CHECK(imported["metrics"]["train_rmse"] == 0.5);
}

TEST_CASE_FIXTURE(Scratch, "a table of counts trains as its rows written out would") {
  made_up("x,n,y", 160, 1, [](Random&, std::size_t row) {
    const double x = static_cast<double>(row - row % 2) / 40 - 2;
    const long yes = std::lround(100 / (1 + std::exp(-2 * x)));
    return fmt::format("{:.2f},{},{}", x, row % 2 == 0 ? yes : 100 - yes,
                       row % 2 == 0 ? "yes" : "no");
  }).save("t.csv");
  const auto run =
      succeed(
          R"(vnet train --data t.csv --target y --seed 1 --set data.weight=n --set ensemble=3 --set threshold=f1 --require 'fold_weighted_accuracy>=0.8' --json)")
          .json();
  CHECK(run["metrics"]["train_unweighted_accuracy"] == 0.5);
  CHECK((run["threshold"] > 0.3 && run["threshold"] < 0.6));
  const auto rows =
      succeed(
          R"(printf 'x\n-1.5\n1.5\n' | vnet predict --weights model.safetensors --data - --probabilities --json)")
          .json()["predictions"];
  CHECK((rows[0]["p_yes"] < 0.1 && rows[1]["p_yes"] > 0.9));
  CHECK(succeed("vnet eval --weights model.safetensors --data t.csv --json")
            .json()["metrics"]["weighted_auc"] == run["metrics"]["train_weighted_auc"]);
  check_fails(2, "vnet train --data t.csv --target y --require 'weighted_auc>0.5'",
              {"data.weight"});
}

TEST_CASE_FIXTURE(Scratch, "a label that training never saw can be counted as a mistake") {
  write_file("t.csv", "x,y\n1,a\n2,b\n");
  succeed("vnet train --data t.csv --target y --seed 1; echo 2,c >> t.csv; echo 1,c >> t.csv");
  check_fails(3, "vnet eval --weights model.safetensors --data t.csv", {"--unknown-labels wrong"});
  const auto scored = succeed(
                          "vnet eval --weights model.safetensors --data t.csv --unknown-labels "
                          "wrong --json --report r.html")
                          .json();
  CHECK((scored["rows"] == 4 && scored["metrics"]["accuracy"] == 0.5 &&
         scored["metrics"]["loss"].is_null()));
}

}  // namespace

}  // namespace vnet::test
