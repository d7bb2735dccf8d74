#include <doctest/doctest.h>
#include <fmt/format.h>

#include "vnet/core/random.hpp"
#include "vnet/use/predictor.hpp"

#include "support/process.hpp"

namespace vnet::test {
namespace {

// Four columns that all follow from one number.
void write_rows_on_a_line() {
  Random random(1);
  std::string csv = "a,b,c,d\n";
  for (int i = 0; i < 300; ++i) {
    const double t = random.normal();
    csv += fmt::format("{:.4f},{:.4f},{:.4f},{:.4f}\n", t, 100 - 20 * t, 3 * t,
                       0.5 * t + 0.01 * random.normal());
  }
  write_file("line.csv", csv);
}

constexpr const char* reconstruct =
    "vnet train --data line.csv --task reconstruction --seed 1 --output m ";

TEST_CASE_FIXTURE(Scratch,
                  "an autoencoder's error is high for a row whose values do not go together") {
  write_rows_on_a_line();
  const auto scores =
      succeed(std::string(reconstruct) + "--epochs 40 --json --report r.html").json()["metrics"];
  CHECK(scores["fold_skill"] > 0.98);
  // Each input has a variance of 1, which is the error of the mean row.
  CHECK(scores["fold_skill"].get<double>() ==
        doctest::Approx(1 - scores["fold_reconstruction_error"].get<double>()));

  write_file("new.csv", "a,b,c,d\n1,80,3,0.5\n1,120,3,0.5\n");
  const auto rows =
      succeed("vnet predict --weights m --data new.csv --hidden --json").json()["predictions"];
  CHECK(rows[1]["reconstruction_error"] > 20 * rows[0]["reconstruction_error"].get<double>());
  CHECK(rows[0].contains("h_2"));
  CHECK_FALSE(rows[0].contains("h_3"));
  CHECK(succeed("vnet eval --weights m --data new.csv --json")
            .json()["metrics"]["reconstruction_error"]
            .get<double>() == doctest::Approx((rows[0]["reconstruction_error"].get<double>() +
                                               rows[1]["reconstruction_error"].get<double>()) /
                                              2));

  const Predictor predictor(Model::load("m"));
  const auto row_with = [](double b) {
    return Predictor::Row{{"a", 1}, {"b", b}, {"c", 3}, {"d", 0.5}};
  };
  const double slope =
      predictor.predict(row_with(120.5)).values[0] - predictor.predict(row_with(119.5)).values[0];
  CHECK(predictor.derivatives(row_with(120))[1] / slope == doctest::Approx(1).epsilon(0.01));
  const std::vector<double> effects = predictor.explain(row_with(160)).by_column;
  CHECK(std::ranges::max_element(effects) - effects.begin() == 1);
}

TEST_CASE_FIXTURE(Scratch, "images need no labels, and a pixel that was always dark may light up") {
  succeed("zcat $SOURCE/data/digits-images-idx3-ubyte.gz > images");
  succeed(
      "vnet train --data images --labels $SOURCE/data/digits-labels-idx1-ubyte.gz --task "
      "reconstruction --set data.scale=16 --epochs 1 --output m");
  std::string images = contents("images");
  images[16 + 8] = 16;
  write_file("images", images);
  const Finished predicted = succeed("vnet predict --weights m --data images");
  CHECK(lines_of(predicted.out).size() == 1'798);
  CHECK(predicted.err == "");
}

TEST_CASE_FIXTURE(Scratch, "what a reconstruction cannot have is refused") {
  write_rows_on_a_line();
  const std::string train = reconstruct;
  check_fails(2, train + "--target a", {"no target"});
  check_fails(2, train + R"(--set 'layers=[{"type": "DenseLayer", "n_neurons": 3}]')",
              {"4 inputs to give back"});
  check_fails(2, train + R"(--set 'layers=["Embedding", {"type": "DenseLayer", "n_neurons": 4}]')",
              {"an Embedding"});
  check_fails(2, train + "--set loss=BinaryCrossEntropy", {"not for a reconstruction"});
  check_fails(2, train + "--set train.augment.flip=true", {"cannot shift or flip"});
  succeed(train + "--epochs 1");
  check_fails(2, "vnet shrink --weights m --data line.csv --size 16K --output small",
              {"autoencoder"});
}

}  // namespace
}  // namespace vnet::test
