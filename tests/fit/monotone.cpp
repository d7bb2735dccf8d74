// tests/python/test_monotone.py sweeps the exports too.

#include <fmt/format.h>

#include <cmath>

#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

// The truth goes against both constraints in places.
struct WithWavyRows : Scratch {
  WithWavyRows() {
    made_up("up,down,free,y", 600, 1, [](Random& random, std::size_t) {
      const std::array x{random.normal(), random.normal(), random.normal()};
      return fmt::format(
          "{:.3f},{:.3f},{:.3f},{:.3f}", x[0], x[1], x[2],
          x[0] * (x[2] > 0 ? 3 : 1) + std::sin(4 * x[0]) - x[1] + std::sin(4 * x[1]) + x[2] * x[2]);
    }).save("data.csv");
  }

  const std::string train =
      R"(vnet train --data data.csv --target y --seed 1 --output m --set 'data.monotone={"up": 1, "down": "decreasing"}' )";
};

void check_keeps_order(const Predictor& predictor) {
  Random random(1);
  for (int row = 0; row < 10; ++row) {
    const double other = 2 * random.normal();
    const double free = 2 * random.normal();
    std::array before{-HUGE_VAL, -HUGE_VAL};
    for (int step = -100; step <= 100; ++step) {
      const double x = std::sinh(step / 15.0);
      const std::array now{
          predictor.predict({{"up", x}, {"down", other}, {"free", free}}).values[0],
          predictor.predict({{"up", other}, {"down", -x}, {"free", free}}).values[0]};
      REQUIRE((now[0] >= before[0] - 1e-4 && now[1] >= before[1] - 1e-4));
      before = now;
    }
  }
}

TEST_CASE_FIXTURE(
    WithWavyRows,
    "monotone columns keep their order, interact with free ones, and survive shrinking") {
  succeed(train + "--fast");
  const Predictor predictor(Model::load("m"));
  check_keeps_order(predictor);
  const auto rise_at = [&](double free) {
    const auto at = [&](double up) {
      return predictor.predict({{"up", up}, {"down", 0}, {"free", free}}).values[0];
    };
    return at(1.5) - at(-1.5);
  };
  CHECK(rise_at(1) > 1.5 * rise_at(-1));
  succeed("vnet shrink --weights m --data data.csv --size 1K --output small");
  check_keeps_order(Predictor(Model::load("small")));
}

TEST_CASE_FIXTURE(WithWavyRows, "layers that cannot keep an order are refused by their entry") {
  for (const std::string layer : {"GELU", "SiLU", "Sine", "LayerNorm", "Softmax"}) {
    check_fails(
        2,
        fmt::format(
            R"({} --set 'layers=[{{"type": "Linear", "out_features": 8}}, "{}", {{"type": "Linear", "out_features": 1}}]')",
            train, layer),
        {"layers[1]", layer, "data.monotone"});
  }
  check_fails(2, train + "--ignore up", {"data.monotone", "up"});
}

TEST_CASE_FIXTURE(Scratch,
                  "a direction that the rows clearly contradict is refused, unless it is forced") {
  // The dear shops sell most, although a higher price lowers the sales of each.
  made_up("quality,price,noise,y", 1'500, 1, [](Random& random, std::size_t) {
    const double quality = random.normal();
    const double price = quality + 0.3 * random.normal();
    return fmt::format("{:.3f},{:.3f},{:.3f},{:.3f}", quality, price, random.normal(),
                       3 * quality - 2 * price + 0.3 * random.normal());
  }).save("data.csv");
  const std::string check = "vnet check --data data.csv --target y --fast --set data.monotone.";
  for (const char* accepted : {"price=decreasing", "quality=increasing", "noise=1", "noise=-1",
                               R"(quality='{"direction": "decreasing", "force": true}')"})
    succeed(check + accepted);
  check_fails(2, check + "quality=decreasing", {"\"quality\"", "clearly rises", "force"});
  check_fails(2, check + "price=increasing", {"\"price\"", "clearly falls"});
}

}  // namespace
}  // namespace vnet::test
