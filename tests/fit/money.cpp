#include <fmt/format.h>

#include <cmath>

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr std::string_view train_quickly =
    "vnet train --data data.csv --target y --fast --seed 1 --threads 1 --json ";

nlohmann::json trained_with(std::string_view flags) {
  return succeed(fmt::format("{}{}", train_quickly, flags)).json();
}

// Claims come at a rate of 2 to 12 a year. Without a length, each policy draws its own.
MadeUp policies(std::size_t rows, std::uint64_t seed, std::optional<double> length = {}) {
  return made_up("age,years,y", rows, seed, [&](Random& random, std::size_t) {
    const double age = random.uniform();
    const double years = length.value_or(0.1 + 1.9 * random.uniform());
    int claims = -1;
    for (double waited = 0; waited <= years; ++claims)
      waited -= std::log(1 - random.uniform()) / (2 + 10 * age);
    return fmt::format("{:.3f},{:.3f},{}", age, years, claims);
  });
}

MadeUp long_tail(double effect) {
  return made_up("x,y", 2'000, 1, [&](Random& random, std::size_t) {
    const double x = random.normal();
    return fmt::format("{:.3f},{:.1f}", x, 1'000 * std::exp(effect * x + 1.5 * random.normal()));
  });
}

TEST_CASE_FIXTURE(Scratch, "the advice for a long tail keeps the total, in the saved model too") {
  long_tail(0.8).save("data.csv");
  check_mentions(trained_with("")["notices"].dump(), {"loss=Tweedie"});
  for (const char* flags :
       {"--set loss=Tweedie", "--set loss=Poisson --set ensemble=1 --epochs 2"}) {
    CHECK(std::abs(trained_with(flags)["metrics"]["train_bias"].get<double>()) < 1e-4);
    succeed(
        "vnet eval --weights model.safetensors --data data.csv --require 'bias<0.001' --require "
        "'bias>-0.001'");
  }
  check_fails(2, fmt::format("{}--set train.early_stopping.metric=bias", train_quickly),
              {"best at 0"});
}

TEST_CASE_FIXTURE(Scratch,
                  "skill is by the model's own loss: near 0 on noise, and above it on a signal") {
  for (const char* flags : {"loss=Tweedie", "loss=MAE", "loss=Huber", "data.target_transform=log",
                            R"('loss={"type": "Quantile", "quantiles": [0.5, 0.9]}')"}) {
    CAPTURE(flags);
    const std::string all = fmt::format("--set data.test=0.4 --set {}", flags);
    long_tail(0).save("data.csv");
    const double on_noise = trained_with(all)["metrics"]["test_skill"];
    CHECK((on_noise > -0.06 && on_noise < 0.01));
    long_tail(1.2).save("data.csv");
    CHECK(trained_with(all)["metrics"]["test_skill"] > 0.03);
  }

  // The naive model knows the exposure too.
  MadeUp unrelated = policies(1'000, 1);
  for (std::size_t i = 0; i < unrelated.rows.size(); ++i)
    unrelated.rows[i].replace(0, 5, std::to_string(i % 2));
  unrelated.save("data.csv");
  CHECK(std::abs(trained_with("--set loss=Poisson --set data.exposure=years --set ensemble=5")
                     ["metrics"]["fold_skill"]
                         .get<double>()) < 0.02);

  made_up("x,y", 3'000, 1, [](Random& random, std::size_t) {
    const double x = random.normal();
    return fmt::format("{:.3f},{:d}", x, x + random.normal() > 2.3);
  }).save("data.csv");
  CHECK(trained_with("--set train.class_weight=balanced")["metrics"]["part_skill"] > 0.25);
  succeed("vnet eval --weights model.safetensors --data data.csv --require 'skill>0.25'");
}

TEST_CASE_FIXTURE(Scratch,
                  "intervals and slopes follow the exposure down to 0 and far above its range") {
  MadeUp table = policies(1'500, 1);
  table.rows.insert(table.rows.end(), {"0.1,0,0", "0.5,0,0", "0.9,0.00001,0"});
  table.save("data.csv");
  std::ignore = trained_with("--set loss=Poisson --set data.exposure=years");
  for (const double years : {0.02, 1.0, 12.0}) {
    policies(1'000, 2, years).save("new.csv");
    succeed(
        "vnet eval --weights model.safetensors --data new.csv --interval 0.9 --require "
        "'coverage>0.83'");
  }
  write_file("new.csv", "age,years\n0.5,0\n0.5,0.003\n0.5,0.1\n");
  const auto rows = succeed(
                        "vnet predict --weights model.safetensors --data new.csv --interval 0.9 "
                        "--derivatives --json")
                        .json()["predictions"];
  CHECK(rows[0]["upper"] < 1e-6);
  CHECK(rows[1]["upper"] < rows[2]["upper"]);
  CHECK(rows[0]["d_years"].get<double>() ==
        doctest::Approx(10 * rows[2]["prediction"].get<double>()).epsilon(1e-3));
}

TEST_CASE_FIXTURE(
    Scratch,
    "train shows a few scores and those of its gates, and the cost of the config's mistakes") {
  made_up("x,y", 400, 1, [](Random& random, std::size_t) {
    const double x = random.normal();
    return fmt::format("{:.3f},{:d}", x, x + random.normal() > 1);
  }).save("data.csv");
  const Finished run = succeed(
      R"(vnet train --data data.csv --target y --fast --require 'fold_ks>0.2' --set 'threshold={"false_positive": 1, "false_negative": 5}')");
  check_mentions(run.out, {"\n  cost ", "\n  recall ", "\n  ks "});
  for (const char* hidden : {"\n  brier ", "\n  gini ", "\n  loss "})
    CHECK(run.out.find(hidden) == std::string::npos);
  const auto scored =
      succeed("vnet eval --weights model.safetensors --data data.csv --json").json();
  const auto& counts = scored["confusion_matrix"];
  CHECK(scored["metrics"]["cost"].get<double>() ==
        doctest::Approx((counts[0][1].get<double>() + 5 * counts[1][0].get<double>()) / 400));
}

}  // namespace
}  // namespace vnet::test
