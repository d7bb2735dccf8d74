#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "vnet/engine/train/penalized_fit.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr const char* train_line =
    "vnet train --data data.csv --target y --seed 1 --output m --json ";
constexpr const char* by_ridge =
    R"(--set 'layers=[{"type": "DenseLayer", "n_neurons": 1}]' --set optimizer=Ridge )";

// The price is `slope` times a skewed cost, less twice a discount, plus 5 for each number of the
// shop.
MadeUp prices(std::size_t rows, std::uint64_t seed, double slope = 1.5) {
  return made_up("cost,discount,idle,shop,y", rows, seed, [=](Random& random, std::size_t) {
    const double cost = std::round(1000 * std::exp(0.6 * random.normal()));
    const double discount = std::round(200 * random.uniform());
    const double idle = random.normal();
    const std::uint32_t shop = random.below(14);
    const double noise = 0.1 * random.normal();
    return fmt::format("{},{},{:.3f},s{},{:.2f}", cost, discount, idle, shop,
                       1000 + slope * cost - 2 * discount + 5 * shop + noise);
  });
}

// The first output's, by column and level.
std::map<std::string, double> coefficients(const std::string& model) {
  const auto json = succeed("vnet inspect --json " + model).json().at("coefficients");
  std::map<std::string, double> all{{"intercept", json["intercepts"][0]}};
  for (const auto& term : json["terms"])
    all[term["level"].is_null() ? term["column"] : term["level"]] = term["values"][0];
  return all;
}

double rmse_on(const std::string& file) {
  return succeed("vnet eval --weights m --json --data " + file).json()["metrics"]["rmse"];
}

TEST_CASE("a penalised fit is the same through its rows as through its terms") {
  Random random(1);
  Array wide = Array::from_shape({4, 6});
  for (float& value : wide) value = static_cast<float>(random.normal());
  // Rows of weight 0 make the same problem a tall one.
  Array tall = xt::ones<float>({7, 6});
  std::ranges::copy(wide.storage(), tall.begin());
  const std::vector<double> weights{1, 2, 0.5, 1, 0, 0, 0};
  const std::vector<double> responses{3, -1, 2, 7, 9, 9, 9};
  const std::vector<double> penalties{1, 2, 3, 0.1, 0.5, 8};
  const auto by_terms = PenalizedFit(tall, weights, responses).solve(penalties);
  const auto by_rows = PenalizedFit(wide, std::span(weights).first(4), responses).solve(penalties);
  CHECK(by_rows.intercept == doctest::Approx(by_terms.intercept));
  CHECK(by_rows.squared_error == doctest::Approx(by_terms.squared_error));
  for (std::size_t i = 0; i < penalties.size(); ++i) {
    CHECK(by_rows.slopes[i] == doctest::Approx(by_terms.slopes[i]));
    CHECK(by_rows.freedoms[i] == doctest::Approx(by_terms.freedoms[i]));
  }
}

TEST_CASE_FIXTURE(Scratch, "the default finds a straight line, and shows it in the file's units") {
  prices(150, 1).save("data.csv");
  prices(1'000, 2).save("new.csv");
  succeed(train_line + std::string("--epochs 3"));
  CHECK(rmse_on("new.csv") < 0.15);
  std::map found = coefficients("m");
  CHECK(found["cost"] == doctest::Approx(1.5).epsilon(1e-4));
  CHECK(found["discount"] == doctest::Approx(-2).epsilon(1e-3));
  CHECK(std::abs(found["idle"]) < 0.05);
  CHECK(found["s13"] - found["s3"] == doctest::Approx(50).epsilon(1e-2));
  CHECK(found["intercept"] + found["s0"] == doctest::Approx(1000).epsilon(1e-2));
  check_mentions(succeed("vnet inspect m").out, {"coefficients", R"("shop" is "s13")"});

  prices(100, 3, 1.7).save("later.csv");
  succeed("vnet train --data later.csv --set init_from=m --seed 1 --output heir");
  CHECK(coefficients("heir")["cost"] == doctest::Approx(1.7).epsilon(1e-3));
}

TEST_CASE_FIXTURE(Scratch, "a model that is not linear shows no coefficients") {
  noisy_line(100, 1).save("data.csv");
  succeed(train_line + std::string("--fast"));
  CHECK_FALSE(succeed("vnet inspect --json m").json().contains("coefficients"));
}

TEST_CASE_FIXTURE(Scratch, "Ridge finds the log odds of the positive class") {
  made_up("x,idle,y", 4'000, 1, [](Random& random, std::size_t) {
    const double x = 10 * random.normal();
    const double idle = random.normal();
    const bool is_positive = random.uniform() < 1 / (1 + std::exp(1 - 0.2 * x));
    return fmt::format("{:.2f},{:.2f},{}", x, idle, is_positive ? "yes" : "no");
  }).save("data.csv");
  for (const char* width : {"1", "2"}) {
    succeed(train_line + std::string(by_ridge) + "--set layers.0.n_neurons=" + width);
    std::map found = coefficients("m");
    CHECK(std::abs(found["x"] - 0.2) < 0.025);
    CHECK(std::abs(found["intercept"] + 1) < 0.15);
  }
}

TEST_CASE_FIXTURE(Scratch, "ARD finds the two columns that matter among more columns than rows") {
  const auto wide = [](std::size_t rows, std::uint64_t seed) {
    std::string header;
    for (int i = 0; i < 80; ++i) header += fmt::format("x{},", i);
    return made_up(header + "y", rows, seed, [](Random& random, std::size_t) {
      std::vector<double> x(81);
      for (double& value : x) value = random.normal();
      x.back() = 3 * x[0] - 2 * x[1] + 0.1 * x.back();
      return fmt::format("{:.3f}", fmt::join(x, ","));
    });
  };
  wide(50, 1).save("data.csv");
  wide(200, 2).save("new.csv");
  succeed(train_line + std::string(by_ridge));
  const double with_one_penalty = rmse_on("new.csv");
  succeed(train_line + std::string(by_ridge) + "--set optimizer.ard=true");
  succeed("vnet tune --data data.csv --target y --trials 2 --output tuned " +
          std::string(by_ridge));
  CHECK(rmse_on("new.csv") < with_one_penalty / 4);
}

TEST_CASE_FIXTURE(Scratch, "Ridge refuses what it cannot fit exactly") {
  noisy_line(100, 1).save("data.csv");
  const std::string ridge = train_line + std::string(by_ridge);
  check_fails(2, ridge + "--set loss=MAE", {"Ridge", "MeanSquaredError"});
  check_fails(2, ridge + "--set data.monotone.a=increasing", {"Ridge", "data.monotone"});
  check_fails(2, ridge + R"(--set 'layers=["Tanh", {"type": "DenseLayer", "n_neurons": 1}]')",
              {"linear model"});
}

TEST_CASE_FIXTURE(Scratch,
                  "members with a robust loss still predict the total of a skewed target") {
  made_up("x,y", 2'000, 1, [](Random& random, std::size_t) {
    const double x = random.normal();
    return fmt::format("{:.2f},{:.1f}", x, 100 * std::exp(0.3 * x + random.normal()));
  }).save("data.csv");
  const auto scores =
      succeed(train_line + std::string("--fast --epochs 5 --set ensemble=8")).json()["metrics"];
  CHECK(std::abs(scores["train_bias"].get<double>()) < 0.01);
}

}  // namespace
}  // namespace vnet::test
