#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <utility>

#include "vnet/core/files.hpp"
#include "vnet/core/random.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

struct Change {
  double price_factor = 1;
  bool half_blank = false;
  bool half_rare = false;
  int year = 2023;
};

void save_orders(const Path& file, std::size_t rows, std::uint64_t seed, Change change = {}) {
  made_up("price,items,shop,day,y", rows, seed, [&](Random& random, std::size_t row) {
    const double price = 100 + 25 * random.normal();
    const std::uint32_t items = random.below(4);
    const std::uint32_t shop = random.below(2) == 0 ? 0 : random.below(60);
    return fmt::format("{:.2f},{},s{},{}-03-{:02},{:.2f}", price * change.price_factor,
                       change.half_blank && row % 2 == 0 ? "" : std::to_string(items),
                       change.half_rare && row % 2 == 0 ? 7 : shop, change.year, row % 28 + 1,
                       price * items + random.normal());
  }).save(file);
}

TEST_CASE_FIXTURE(Scratch, "drift passes like rows, and names the column that has moved") {
  save_orders("train.csv", 2'000, 1);
  succeed("vnet train --data train.csv --target y --seed 1 --set ensemble=2 --epochs 5");
  const std::string drift =
      "vnet drift --weights model.safetensors --data new.csv --require 'psi<=0.25' --strict --json";
  save_orders("new.csv", 400, 2, {.year = 2024});
  const auto steady = succeed(drift).json();
  CHECK((steady["columns"][3]["name"] == "day" && steady["columns"][3]["psi"] > 1 &&
         steady["columns"][3]["unseen"] == 1));

  for (const auto& [change, column] :
       {std::pair<Change, std::string>({.price_factor = 1.4}, "price"),
        {{.half_rare = true}, "shop"},
        {{.half_blank = true}, "items"}}) {
    save_orders("new.csv", 400, 2, change);
    const Finished moved = shell(drift + " --report drift.html --junit drift.xml");
    CHECK(moved.code == 1);
    CHECK(moved.json()["columns"][0]["name"] == column);
    CHECK(moved.json()["columns"][0]["missing"] == (change.half_blank ? 0.5 : 0));
    check_mentions(contents("drift.html") + contents("drift.xml"),
                   {"1 gate failed", column + "</bdi>: psi", "<failure"});
    succeed(fmt::format("{} --ignore {}", drift, column));
  }
  CHECK(shell(drift).json()["metrics"]["prediction_psi"] > 0.25);
  for (const std::string command : {"predict", "eval"})
    check_mentions(
        succeed("vnet " + command + " --weights model.safetensors --data new.csv --strict").err,
        {"far more values are missing", R"("items" 50% against 0%)"});

  save_orders("new.csv", 20, 2, {.half_blank = true});
  check_mentions(shell(drift).err, {"with only 20 rows"});
  CHECK(succeed("vnet predict --weights model.safetensors --data new.csv").err.empty());
  check_fails(2, drift + " --ignore prize", {"--ignore", "price"});
  check_fails(2, drift + " --require 'rmse<=1'", {"does not report", "prediction_psi"});
}

TEST_CASE_FIXTURE(Scratch, "drift says what to do with a model that has no profile") {
  check_fails(3,
              "cd $SOURCE/tests/fixtures/format-1; vnet drift --weights cars/recipe.safetensors "
              "--data cars/cars.csv",
              {"no profile", "train it again"});
}

}  // namespace

TEST_CASE_FIXTURE(Scratch,
                  "the few predictions of a few categories drift only when their shares do") {
  const auto save = [](const char* file, std::uint64_t seed, std::uint32_t plans) {
    made_up("plan,region,y", 800, seed, [&](Random& random, std::size_t) {
      const std::uint32_t plan = random.below(plans), region = random.below(2);
      return fmt::format("p{},r{},{:.2f}", plan, region,
                         10 * plan + 4 * region + 20 * random.uniform());
    }).save(file);
  };
  save("data.csv", 1, 3);
  save("same.csv", 2, 3);
  save("moved.csv", 3, 2);
  succeed("vnet train --data data.csv --target y --fast --seed 1");
  const std::string drift =
      "vnet drift --weights model.safetensors --require 'prediction_psi<0.1' --data ";
  succeed(drift + "data.csv && " + drift + "same.csv");
  CHECK(shell(drift + "moved.csv").code == 1);
}

}  // namespace vnet::test
