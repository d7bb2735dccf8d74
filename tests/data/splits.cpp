#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/scores.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/fit/search/checkpoints.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/model/model.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/use/evaluate/held_out.hpp"

#include "support/made_up.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

using Fingerprints = std::set<std::uint64_t>;

// The first number of each row is its own, so its fingerprint names it.
Fingerprints fingerprints_of(const Rows& rows) {
  Fingerprints names;
  rows.for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows) names.insert(chunk.data->facts[row].fingerprint);
  });
  return names;
}

bool meet(const Fingerprints& a, const Fingerprints& b) {
  return std::ranges::any_of(a, [&](std::uint64_t name) { return b.contains(name); });
}

MadeUp keyed_flips(std::size_t rows, std::uint64_t seed) {
  return made_up("a,b,c,key,when,y", rows, seed, [&](Random& random, std::size_t row) {
    const double a = random.normal();
    const double b = random.normal();
    const double c = random.normal();
    return fmt::format("{:.7f},{:.3f},{:.3f},k{}-{},{},{}", a, b, c, seed, row / 3,
                       100 * seed + row / 4, random.below(2));
  });
}

struct Run {
  Model model;
  Fingerprints trained, test;
};

Run run(const MadeUp& table, const std::string& split, std::uint64_t seed, Extent extent,
        const std::string& more = "") {
  table.save("data.csv");
  const std::string config = fmt::format(
      R"({{"seed": {}, "data": {{"train": "data.csv", "target": "y", "features": ["a", "b", "c"], "test": 0.2, "validation": 0.1, "split": {}}},
    "layers": [{{"type": "DenseLayer", "n_neurons": 64, "init": "he"}}, "ReLU", {{"type": "DenseLayer", "n_neurons": 1}}], "optimizer": {{"type": "Adam", "learning_rate": 0.02}}, "train": {{"epochs": 30}}{}}})",
      seed, split, more);
  Notes notes;
  Prepared plan =
      prepare(Config::parse(config), {.seed = 0, .threads = 1, .extent = extent}, notes);
  REQUIRE(plan.rows.train->is_resident() == (extent == Extent::whole));
  const Trained trained = train(plan, {.device = {.threads = 1}}, notes).value();
  CHECK(notes.warnings() == Words{});
  const double error = 0.5 / std::sqrt(static_cast<double>(plan.rows.test.size()));
  CHECK(std::abs(find_score(trained.scores, "test_accuracy").value() - 0.5) < 4 * error);
  return {trained.model, fingerprints_of(plan.rows.train), fingerprints_of(plan.rows.test)};
}

Fingerprints scored_by(const Model& model, const MadeUp& table) {
  table.save("data.csv");
  Notes notes;
  return fingerprints_of(
      read_held_out({{"data.csv"}, {}, HeldOut::Kind::test_share}, model.data(), 1, notes).rows);
}

TEST_CASE_FIXTURE(
    Scratch, "rows that were trained on are never scored, however the file and the seed change") {
  std::uint64_t seed = 10;
  for (const std::string split :
       {R"("random")", R"({"group": "key"})", R"({"time": "when"})", R"({"id": "key"})"}) {
    for (const Extent extent : {Extent::whole, Extent::sample}) {
      CAPTURE(split);
      CAPTURE(++seed);
      MadeUp table = keyed_flips(300, seed);
      const Run first = run(table, split, seed, extent);
      CHECK(first.test.size() == doctest::Approx(60).epsilon(0.05));
      CHECK_FALSE(meet(first.trained, first.test));
      std::ranges::sort(table.rows);
      CHECK(scored_by(first.model, table) == first.test);

      const Words later = keyed_flips(100, seed + 1).rows;
      const Words earlier = keyed_flips(50, seed - 1).rows;
      table.rows.insert(table.rows.end(), later.begin(), later.end());
      table.rows.insert(table.rows.begin(), earlier.begin(), earlier.end());
      const Fingerprints grown = scored_by(first.model, table);
      CHECK(grown.size() > first.test.size());
      CHECK_FALSE(meet(first.trained, grown));

      first.model.save("first.safetensors");
      const Run second =
          run(table, split, seed + 100, extent, R"(, "init_from": "first.safetensors")");
      CHECK(scored_by(second.model, table) == second.test);
      second.model.save("second.safetensors");
      const Run third =
          run(table, split, seed + 200, extent, R"(, "init_from": "second.safetensors")");
      CHECK_FALSE(meet(first.trained, second.test));
      for (const Run* earlier_run : {&first, &second, &third})
        CHECK_FALSE(meet(earlier_run->trained, third.test));
    }
  }
}

TEST_CASE_FIXTURE(Scratch, "the split follows from the values, not from their order or spelling") {
  MadeUp table = coin_flips(200, 1);
  const Fingerprints test = fingerprints_of(plan_for(table.text(), {"data.test=0.2"}).rows.test);
  std::ranges::reverse(table.rows);
  CHECK(fingerprints_of(
            plan_for(replaced(replaced(table.text(), ",", ";"), ".", ","), {"data.test=0.2"})
                .rows.test) == test);
  CHECK(fingerprints_of(plan_for(table.text(), {"data.test=0.2", "seed=77"}).rows.test) != test);
  CHECK(fingerprints_of(
            plan_for(table.text(), {"data.test=0.2", fmt::format("seed={}", first_fresh_seed + 1)})
                .rows.test) ==
        fingerprints_of(
            plan_for(table.text(), {"data.test=0.2", fmt::format("seed={}", first_fresh_seed + 77)})
                .rows.test));
}

TEST_CASE_FIXTURE(Scratch, "a small table gets shares of the right size, with every class") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const MadeUp table = made_up("x,y", 30, seed, [](Random& random, std::size_t row) {
      return fmt::format("{:.4f},{}", random.normal(), row < 3 ? "rare" : "usual");
    });
    const Planned plan = plan_for(table.text(), {"data.test=0.2", "data.validation=0.2"});
    for (const Rows& rows : {plan.rows.test, plan.rows.validation})
      CHECK(rows->count_strata(plan.targets()) == std::vector<std::size_t>{1, 5});
  }
}

TEST_CASE_FIXTURE(Scratch,
                  "copies stay together, and rows that must repeat are assigned one by one") {
  MadeUp copies = coin_flips(60, 1);
  for (std::size_t i = 0; i < 540; ++i) copies.rows.push_back(copies.rows[i % 60]);
  const Planned together = plan_for(copies.text(), {"data.test=0.2", "ensemble=5"});
  CHECK_FALSE(meet(fingerprints_of(together.rows.train), fingerprints_of(together.rows.test)));
  for (const auto& [train, fold] : together.rows.of_members(together.spec))
    CHECK_FALSE(meet(fingerprints_of(train), fingerprints_of(fold)));

  const MadeUp parity = made_up("a,b,y", 400, 1, [](Random&, std::size_t row) {
    return fmt::format("{},{},{}", row % 2, row / 2 % 2, (row + row / 2) % 2);
  });
  const Planned apart = plan_for(parity.text(), {"data.test=0.2"});
  CHECK(apart.rows.test.size() == 80);
  CHECK(fingerprints_of(apart.rows.train).size() == 4);
}

}  // namespace

}  // namespace vnet::test
