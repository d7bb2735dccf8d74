// A guard on the recipe. Each table's truth is known, so a score is held against the best that any
// model could reach. The bounds leave room for another seed, but not for a clearly worse recipe.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr const char* friedman_header = "x0,x1,x2,x3,x4,x5,x6,x7,x8,x9,y";

// Friedman's first function, with five idle columns and noise of 1.
std::string friedman_row(Random& random, std::size_t /*row*/) {
  std::array<double, 10> x{};
  for (double& value : x) value = random.uniform();
  const double y = 10 * std::sin(std::numbers::pi * x[0] * x[1]) +
                   20 * (x[2] - 0.5) * (x[2] - 0.5) + 10 * x[3] + 5 * x[4];
  return fmt::format("{:.4f},{:.3f}", fmt::join(x, ","), y + random.normal());
}

// Classes from a step in a skewed amount, from forty shops, and from how two numbers interact.
std::string orders_row(Random& random, std::size_t /*row*/) {
  const std::uint32_t shop = random.below(40);
  const double amount = std::exp(2 * random.normal());
  const double a = random.normal();
  const double b = random.normal();
  const double logit = (amount > 2 ? 2 : -1) + 1.5 * std::sin(shop * 7.0) + 2 * a * b;
  const bool is_late = random.uniform() < 1 / (1 + std::exp(-logit));
  return fmt::format("s{},{:.3f},{:.3f},{:.3f},{}", shop, amount, a, b, is_late ? "yes" : "no");
}

double test_score(const std::string& name, const std::string& flags) {
  return succeed(
             "vnet train --data train.csv --target y --set data.test=test.csv --seed 1 --json " +
             flags)
      .json()["metrics"][name];
}

TEST_CASE_FIXTURE(Scratch, "the recipe learns most of a smooth function in a few epochs") {
  made_up(friedman_header, 500, 2, friedman_row).save("test.csv");
  made_up(friedman_header, 400, 1, friedman_row).save("train.csv");
  CHECK(test_score("test_r2", "--epochs 8") > 0.7);
}

TEST_CASE_FIXTURE(Scratch, "the recipe comes near the noise of a smooth function" *
                               doctest::skip(is_sanitized)) {
  made_up(friedman_header, 3'000, 2, friedman_row).save("test.csv");
  made_up(friedman_header, 2'000, 1, friedman_row).save("train.csv");
  CHECK(test_score("test_rmse", "") < 1.08);
  CHECK(test_score("test_rmse", "--fast") < 1.12);
  made_up(friedman_header, 400, 1, friedman_row).save("train.csv");
  CHECK(test_score("test_rmse", "") < 1.4);
}

TEST_CASE_FIXTURE(Scratch,
                  "the recipe trains longer on a function without noise, and gets its slopes" *
                      doctest::skip(is_sanitized)) {
  made_up("a,b,y", 300, 1, [](Random& random, std::size_t) {
    const double a = random.uniform();
    const double b = random.uniform();
    return fmt::format("{},{},{}", a, b, b * std::sin(3 * a));
  }).save("train.csv");
  write_file("test.csv", "a,b,y\n0.25,0.5,0.340819\n0.5,0.75,0.748121\n0.75,0.25,0.194518\n");
  CHECK(test_score("test_rmse", "") < 0.001);
  const auto row =
      succeed("vnet predict --weights model.safetensors --data test.csv --derivatives --json")
          .json()["predictions"][0];
  CHECK(row["d_a"].get<double>() / (1.5 * std::cos(0.75)) == doctest::Approx(1).epsilon(0.01));
  CHECK(row["d_b"].get<double>() / std::sin(0.75) == doctest::Approx(1).epsilon(0.01));
}

TEST_CASE_FIXTURE(Scratch,
                  "intervals hold their share on small tables too" * doctest::skip(is_sanitized)) {
  noisy_line(1'000, 0).save("new.csv");
  constexpr int tables = 40;
  double coverage = 0;
  for (int seed = 1; seed <= tables; ++seed) {
    noisy_line(60, seed).save("data.csv");
    coverage +=
        succeed(fmt::format(
                    "vnet train --data data.csv --target y --seed {} --threads 1 >/dev/null && "
                    "vnet eval --weights model.safetensors --data new.csv --interval 0.9 --json",
                    seed))
            .json()["metrics"]["coverage"]
            .get<double>() /
        tables;
  }
  CHECK(coverage > 0.895);
  CHECK(coverage < 0.96);
}

TEST_CASE_FIXTURE(Scratch, "the recipe learns steps, categories and interactions") {
  made_up("shop,amount,a,b,y", 4'000, 2, orders_row).save("test.csv");
  made_up("shop,amount,a,b,y", 3'000, 1, orders_row).save("train.csv");
  if (!is_sanitized) CHECK(test_score("test_log_loss", "") < 0.44);
  CHECK(test_score("test_log_loss", "--fast") < 0.448);
}

}  // namespace
}  // namespace vnet::test
