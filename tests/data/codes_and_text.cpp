#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

// With `has_signal`, the label depends on the pair of codes and on neither alone.
MadeUp coded(std::size_t rows, bool has_signal) {
  return made_up("a,b,note,y", rows, 3, [&](Random& random, std::size_t) {
    const std::uint32_t a = random.below(has_signal ? 14 : 300);
    const std::uint32_t b = random.below(14);
    const bool label =
        has_signal ? derive_seed(a, SeedUse::sample, b) % 2 == 0 : random.below(2) == 0;
    return fmt::format("a{},b{},n{} n{} n{},{:d}", a, b, random.below(400), random.below(400),
                       random.below(400), label);
  });
}

constexpr const char* train_on_codes =
    R"(vnet train --data data.csv --target y --seed 1 --epochs 4 --text note --set ensemble=3 --set 'data.statistics=["a", ["a", "b"]]' --set 'layers=[{"type": "Embedding", "sparse": true}, {"type": "Linear", "out_features": 8}, "ReLU", {"type": "Linear", "out_features": 1}]' --set optimizer=Adam --set optimizer.learning_rate=0.01 --set metrics=auc )";

TEST_CASE_FIXTURE(Scratch, "neither statistics nor text leak a row's label") {
  coded(2'000, false).save("data.csv");
  const auto scores =
      succeed(std::string(train_on_codes) + "--set data.test=0.25 --json").json()["metrics"];
  // Four standard errors of the AUC, for 1,500 and for 500 rows.
  CHECK(std::abs(scores["part_auc"].get<double>() - 0.5) < 0.06);
  CHECK(std::abs(scores["test_auc"].get<double>() - 0.5) < 0.104);
}

TEST_CASE_FIXTURE(Scratch,
                  "a pair's statistic is learned from, with equal bytes on threads and ranks") {
  coded(1'500, true).save("data.csv");
  const std::string train =
      std::string(train_on_codes) + "--set data.test=0.2 --require 'auc>=0.97' ";
  succeed(train + "--threads 1 --output one");
  succeed(train + "--threads 3 --output three");
  CHECK(contents("one") == contents("three"));
#ifndef VNET_EMULATED
  succeed(mpirun(2) + train + "--output ranks");
  CHECK(contents("one") == contents("ranks"));
#endif
  succeed(train + "--backend blas --output blas");
  succeed("vnet train --data data.csv --set init_from=one --epochs 1 --output tuned");
  succeed("vnet drift --weights one --data data.csv --require 'psi<=0.1'");
}

TEST_CASE_FIXTURE(Scratch, "the recipe takes vectors where the codes' means say nothing") {
  // Each shop has a slope of its own, and a mean of zero.
  const auto sales = [](std::size_t rows, std::uint32_t shops) {
    return made_up("shop,item,x,y", rows, 5, [=](Random& random, std::size_t) {
      const std::uint32_t shop = random.below(shops);
      const std::uint32_t item = random.below(210);
      const double x = random.normal();
      return fmt::format("s{},i{},{:.3f},{:.3f}", shop, item, x, shop % 2 == 0 ? x : -x);
    });
  };
  sales(2'500, 210).save("data.csv");
  const std::string flags = " --data data.csv --target y --seed 1 --epochs 6 ";
  succeed("vnet train --output m --require 'fold_r2>=0.9'" + flags);
  const auto leaves_statistics_out = [](const nlohmann::json& config) {
    return config["members"].dump().find(R"("statistics":false)") != std::string::npos;
  };
  CHECK(leaves_statistics_out(succeed("vnet inspect m --json").json()["config"]));
  CHECK_FALSE(
      leaves_statistics_out(succeed("vnet init --set data.statistics=true" + flags).json()));

  // New shops widen the members, whichever inputs they take.
  sales(2'500, 215).save("more.csv");
  succeed("vnet train --data more.csv --set init_from=m --seed 1 --epochs 1 --output grown");
  succeed("vnet eval --weights grown --data data.csv --require 'r2>=0.9'");
}

}  // namespace
}  // namespace vnet::test
