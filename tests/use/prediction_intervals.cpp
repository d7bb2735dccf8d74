#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "vnet/fit/finish/fit_intervals.hpp"
#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

// The noise grows tenfold with `x`, and `y` is never negative.
MadeUp fan(std::size_t rows, std::uint64_t seed) {
  return made_up("x,z,y", rows, seed, [](Random& random, std::size_t) {
    const double x = random.uniform();
    const double z = random.uniform();
    return fmt::format("{:.3f},{:.3f},{:.3f}", x, z,
                       std::max(20 * z + (0.3 + 2.7 * x) * random.normal(), 0.0));
  });
}

constexpr const char* train_small =
    R"(vnet train --data data.csv --target y --seed 1 --output m --set optimizer=Adam --set optimizer.learning_rate=0.01 --set 'layers=[{"type": "Linear", "out_features": 8}, "GELU", {"type": "Linear", "out_features": 1}]' )";

TEST_CASE_FIXTURE(Scratch, "intervals hold their share of new rows, and follow the noise") {
  fan(4'000, 1).save("data.csv");
  fan(3'000, 2).save("new.csv");
  for (const std::string flags :
       {"--set ensemble=3", "--set data.validation=0.5 --set data.target_transform=log1p"}) {
    CAPTURE(flags);
    succeed(train_small + flags);
    for (const double level : {0.5, 0.9}) {
      const auto scores =
          succeed(fmt::format("vnet eval --weights m --data new.csv --interval {} --json", level))
              .json()["metrics"];
      CHECK(std::abs(scores["coverage"].get<double>() - level) < 0.05);
    }
    const Predictor predictor(Model::load("m"));
    const auto width = [&](double x) {
      const Predictor::Bounds bounds =
          predictor.predict_interval({{"x", x}, {"z", 0.5}}, 0.9).front();
      return bounds.upper - bounds.lower;
    };
    CHECK(width(0.95) > 2 * width(0.05));
    CHECK(predictor.predict_interval({{"x", 1}, {"z", 0}}, 0.99).front().lower == 0);

    const auto row =
        succeed(
            "printf 'x,z\\n0.95,0.5\\n' | vnet predict --weights m --data - --interval 0.9 --json")
            .json()["predictions"][0];
    CHECK(row["upper"].get<double>() - row["lower"].get<double>() == doctest::Approx(width(0.95)));
  }
  CHECK(
      shell("vnet eval --weights m --data new.csv --interval 0.5 --require 'coverage>=0.8'").code ==
      1);
  succeed("vnet eval --weights m --data new.csv --report r.html");
  check_mentions(contents("r.html"), {"Intervals at 90%", "Effects", "Effect of"});
}

TEST_CASE("rows that are sure to be covered do not excuse misses among the others") {
  std::vector<float> conformal_scores(1'000);
  std::iota(conformal_scores.begin() + 800, conformal_scores.end(), 1.0F);
  sort_and_protect_fifths(conformal_scores);
  CHECK(std::ranges::is_sorted(conformal_scores));
  // At 90%, all rows together would ask for 101, and so miss half of the last fifth.
  CHECK(conformal_scores[900] == 172);
}

TEST_CASE_FIXTURE(Scratch, "a level that a model cannot give is refused, with the remedy") {
  fan(100, 1).save("data.csv");
  succeed(train_small);
  check_fails(2, "vnet predict --weights m --data data.csv --interval 0.9",
              {"no intervals", "data.validation"});
  succeed(std::string(train_small) + "--set ensemble=5");
  succeed("vnet predict --weights m --data data.csv --interval 0.99");
  check_fails(2, "vnet predict --weights m --data data.csv --interval 0.995",
              {"199 calibration rows", "at most 0.99"});
  check_fails(2, "vnet predict --weights m --data data.csv --interval 90", {"such as 0.9"});
  check_fails(2, "vnet eval --weights m --data data.csv --require 'coverage>0.5'", {"--interval"});
  check_refused(Failure::usage, {"between 0 and 1"}, [] {
    std::ignore = Predictor(Model::load("m")).predict_interval({{"x", 1}, {"z", 0}}, 1);
  });
  coin_flips(60, 1).save("data.csv");
  succeed(train_small);
  check_fails(2, "vnet export --weights m --output m.onnx --interval 0.9", {"classifier"});
}

constexpr const char* interval_program = R"(
#include <stdio.h>
#include "m.h"
int main(void) {
  const double numbers[][2] = {{0.9, 0.5}, {0.1, 0}, {1e6, NAN}};
  double out[M_OUTPUTS], lower, upper;
  int flags[2];
  if (m_predict_interval(numbers[0], 0, 0.99999, out, &lower, &upper) != -1) return 1;
  if (m_unusual(numbers[0], 0, flags) != 0 || m_unusual(numbers[2], 0, flags) != 2) return 1;
  for (int row = 0; row < 2; ++row) {
    if (m_predict_interval(numbers[row], 0, 0.8, out, &lower, &upper) != 0) return 1;
    for (int i = 0; i < M_OUTPUTS; ++i) printf("%.9g\n", out[i]);
    printf("%.9g\n%.9g\n", lower, upper);
  }
  return 0;
})";

TEST_CASE_FIXTURE(Scratch, "a C header gives the values, quantiles and bounds that vnet does") {
  fan(600, 1).save("data.csv");
  write_file("main.c", interval_program);
  for (const std::string flags :
       {"--set data.target_transform=log1p", "--set loss=Tweedie",
        "--set loss=Tweedie --set data.exposure=z",
        R"(--set 'loss={"type": "Quantile", "quantiles": [0.1, 0.5, 0.9]}')"}) {
    CAPTURE(flags);
    succeed("vnet train --data data.csv --target y --seed 1 --output m --fast " + flags);
    succeed(
        "vnet export --weights m --output m.h && vnet export --weights m --output m.onnx "
        "--interval 0.8");
    std::istringstream printed(succeed("cc -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow "
                                       "-Werror main.c -lm && ./a.out")
                                   .out);
    for (
        const std::string& cell : lines_of(
            succeed(
                R"(printf 'x,z\n0.9,0.5\n0.1,0\n' | vnet predict --weights m --data - --interval 0.8 | tail -n +2 | tr , '\n')")
                .out)) {
      double value = NAN;
      printed >> value;
      CHECK(value == doctest::Approx(std::stod(cell)).epsilon(1e-4));
    }
    CHECK(
        succeed(
            R"(/usr/bin/python3 -c 'import onnx; m = onnx.load("m.onnx"); onnx.checker.check_model(m, True)
print(*[o.name for o in m.graph.output])')")
            .out.ends_with(" lower upper\n"));
  }
}

}  // namespace
}  // namespace vnet::test
