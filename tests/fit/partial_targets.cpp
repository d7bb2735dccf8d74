#include <fmt/format.h>

#include <cmath>

#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

TEST_CASE_FIXTURE(Scratch, "a row counts for the targets that it has") {
  // No row has both.
  const auto rows = [](bool has_gaps, std::uint64_t seed) {
    return made_up("a,b,y,z", 1'000, seed, [=](Random& random, std::size_t row) {
      const double a = random.normal();
      const double b = random.normal();
      const std::string y = fmt::format("{:.3f}", 3 * a + 0.1 * random.normal());
      const std::string z = fmt::format("{:.3f}", 1000 + 200 * b + 50 * random.normal());
      return fmt::format("{:.3f},{:.3f},{},{}", a, b, has_gaps && row % 2 == 0 ? "" : y,
                         has_gaps && row % 2 == 1 ? "" : z);
    });
  };
  rows(true, 1).save("data.csv");
  rows(true, 2).save("gaps.csv");
  rows(false, 2).save("full.csv");
  CHECK(
      succeed("vnet train --data data.csv --target y --target z --seed 1 --fast --output m --json "
              "--set ensemble=8")
          .json()["rows"] == 1'000);
  for (const std::string file : {"gaps.csv", "full.csv"}) {
    const auto metrics =
        succeed("vnet eval --weights m --interval 0.9 --json --data " + file).json()["metrics"];
    CHECK(metrics["rmse.y"].get<double>() < 0.2);
    CHECK(metrics["rmse.z"].get<double>() == doctest::Approx(52).epsilon(0.1));
    CHECK(metrics["coverage"].get<double>() == doctest::Approx(0.9).epsilon(0.03));
  }
}

TEST_CASE_FIXTURE(Scratch, "an exposure multiplies the mean, and the rates are recovered") {
  made_up("zone,years,claims", 6'000, 1, [](Random& random, std::size_t row) {
    // Risky policies end sooner, which a mere feature would learn.
    const double years = (row % 2 == 0 ? 1 : 4) * (0.1 + random.uniform());
    int claims = 0;
    const auto wait = [&] { return -std::log(1 - random.uniform()) / (row % 2 == 0 ? 2 : 0.5); };
    double time = wait();
    while (time < years) {
      ++claims;
      time += wait();
    }
    return fmt::format("{},{:.4f},{}", row % 2 == 0 ? "city" : "farm", years, claims);
  }).save("data.csv");
  const std::string train =
      "vnet train --data data.csv --target claims --seed 1 --output m --set data.exposure=years ";
  for (const std::string flags :
       {"--fast --set loss=Poisson",
        R"(--set loss=Tweedie --set optimizer=Adam --set optimizer.learning_rate=0.01 \
       --set optimizer.schedule=cosine --set 'layers=[{"type": "Linear", "out_features": 1}]')"}) {
    CAPTURE(flags);
    succeed(train + flags);
    const Predictor predictor(Model::load("m"));
    const auto mean = [&](const char* zone, double years) {
      return predictor.predict({{"zone", zone}, {"years", years}}).values[0];
    };
    CHECK(mean("city", 1) / 2 == doctest::Approx(1).epsilon(0.04));
    CHECK(mean("farm", 1) / 0.5 == doctest::Approx(1).epsilon(0.04));
    for (const double years : {0.01, 1.0, 300.0})
      CHECK(mean("farm", 2 * years) / mean("farm", years) == doctest::Approx(2).epsilon(1e-5));
  }
  check_fails(2, train + "--set loss=MSE", {"data.exposure", "Poisson"});
  write_file("new.csv", "zone,years\ncity,-1\n");
  check_fails(3, "vnet predict --weights m --data new.csv", {"line 2", "exposure"});
}

TEST_CASE_FIXTURE(Scratch, "train writes each row's out-of-fold prediction, in the file's order") {
  const MadeUp table = noisy_line(400, 1);
  table.save("data.csv");
  const std::string train =
      "vnet train --data data.csv --target y --seed 1 --fast --output m --out-of-fold oof.csv "
      "--json ";
  const double reported = succeed(train).json()["metrics"]["fold_rmse"];
  const Words lines = lines_of(contents("oof.csv"));
  REQUIRE(lines.size() == 401);
  double squares = 0;
  for (std::size_t i = 0; i < 400; ++i)
    squares += std::pow(
        std::stod(lines[i + 1]) - std::stod(table.rows[i].substr(table.rows[i].rfind(',') + 1)), 2);
  CHECK(std::sqrt(squares / 400) == doctest::Approx(reported).epsilon(1e-5));

  succeed(train + "--set data.test=0.25");
  CHECK(lines_of(contents("oof.csv")).front() == "row,prediction");
  check_fails(2, train + "--set ensemble=1", {"--out-of-fold", "ensemble"});
}

}  // namespace
}  // namespace vnet::test
