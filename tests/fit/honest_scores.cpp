#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>

#include "vnet/core/files.hpp"
#include "vnet/core/random.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

std::string memorise(const std::string& more) {
  return "vnet train --data data.csv --target y" + std::string(by_heart) + more;
}

TEST_CASE_FIXTURE(Scratch, "sorting the file does not turn training rows into test rows") {
  MadeUp table = coin_flips(500, 1);
  table.save("data.csv");
  write_file("run.json", R"({"data": {"train": "data.csv", "target": "y", "test": 0.2}})");
  const auto trained = succeed(memorise("--config run.json --seed 1 --json")).json();
  CHECK(trained["metrics"]["train_accuracy"] > 0.9);
  check_mentions(trained["notices"].dump(), {"no better than the naive", "by heart"});
  std::ranges::sort(table.rows);
  table.save("data.csv");
  const auto scored = succeed("vnet eval --config run.json --json --strict").json();
  CHECK(scored["metrics"]["accuracy"] == trained["metrics"]["test_accuracy"]);
  CHECK(scored["metrics"]["twin_share"] == 0);
  CHECK(scored["intervals"]["accuracy"] == trained["intervals"]["test_accuracy"]);
  CHECK(scored["naive"]["auc"] == 0.5);
  for (const auto& [name, value] : scored["metrics"].items())
    CHECK((scored["intervals"][name][0] <= value && value <= scored["intervals"][name][1]));
}

TEST_CASE_FIXTURE(
    Scratch,
    "a baseline, and a model that is trained on, are scored only on rows that are new to them") {
  const MadeUp table = noisy_line(1'030, 1);
  write_file("run.json", R"({"data": {"train": "data.csv", "target": "y", "test": 0.2}})");
  table.first(900).save("data.csv");
  CHECK(succeed(memorise("--config run.json --seed 1 --output old.safetensors --json"))
            .json()["metrics"]["train_rmse"] < 3);
  table.save("data.csv");
  for (const char* seed : {"1", "2"}) {
    CHECK(succeed(fmt::format("vnet train --config run.json --set init_from=old.safetensors "
                              "--epochs 1 --strict --json --seed {}",
                              seed))
              .json()["metrics"]["test_rmse"] > 4);
    succeed(
        fmt::format("vnet train --config run.json --set ensemble=2 --epochs 20 --seed {}", seed));
    const auto baseline =
        succeed("vnet eval --config run.json --baseline old.safetensors --strict --json")
            .json()["baseline"];
    CHECK(baseline["value"] > 4);
    CHECK(baseline["rows"] > 40);
    CHECK((baseline["interval"][0] < baseline["difference"] && baseline["difference"] < 0));
  }
  table.first(100).save("seen.csv");
  succeed("vnet train --data seen.csv --target y --epochs 1 --output all.safetensors");
  const Finished unfair =
      shell("vnet eval --config run.json --data seen.csv --baseline all.safetensors --strict");
  CHECK(unfair.code == 1);
  check_mentions(unfair.err, {"too few for a verdict", "pass --data"});
  check_fails(
      2,
      "vnet train --data seen.csv --epochs 1 --set init_from=all.safetensors --set data.test=0.2",
      {"too few to hold any out"});
}

TEST_CASE_FIXTURE(
    Scratch,
    "the documented job promotes a better model and rejects a worse one as its file grows") {
  const MadeUp table = noisy_line(1'400, 2);
  for (const std::string seed : {R"("seed": 3,)", ""}) {
    write_file(
        "run.json",
        fmt::format(
            R"({{{} "data": {{"train": "data.csv", "target": "y", "test": 0.2}}, "layers": [{{"type": "DenseLayer", "n_neurons": 1}}], "optimizer": {{"type": "SGD", "learning_rate": 0.05}}, "train": {{"batch_size": "full", "epochs": 200}}}})",
            seed));
    std::filesystem::remove_all("models");
    std::size_t rows = 900;
    // A linear model converges to the same weights from any start, so whatever seed is drawn, the
    // one with less weight decay is the better one.
    for (const auto& [decay, is_promoted] :
         {std::pair(10, true), {2, true}, {10, false}, {0, true}, {2, false}}) {
      table.first(rows += 100).save("data.csv");
      const Finished job = shell(fmt::format(
          "bash $SOURCE/docs/ci.sh run.json models --set optimizer.weight_decay={}", decay));
      CHECK_MESSAGE(job.code == (is_promoted ? 0 : 1), job.out, job.err);
      if (!is_promoted) check_mentions(job.err, {"failed: rmse<=", "baseline"});
    }
  }
}

TEST_CASE_FIXTURE(Scratch, "copies of rows pass no gate, and those in a test file are not scored") {
  MadeUp table = coin_flips(60, 1);
  for (std::size_t i = 0; i < 540; ++i) table.rows.push_back(table.rows[i % 60]);
  table.save("data.csv");
  CHECK(shell(memorise("--seed 1 --set data.test=0.2 --require 'accuracy>=0.95'")).code == 1);
  coin_flips(120, 1).save("test.csv");
  const Finished leaky =
      succeed(memorise("--seed 1 --set data.test=test.csv --require 'twin_share<=0'"));
  check_mentions(leaky.out, {"60 of the 120 rows of data.test", "not scored"});
  check_mentions(succeed("vnet eval --weights model.safetensors --data test.csv").out,
                 {"50% of the scored rows have a duplicate", "60 rows without one"});
}

TEST_CASE_FIXTURE(
    Scratch,
    "folds by group keep the classes in proportion, and one without positives does not count") {
  const auto patients = [](std::size_t ill) {
    made_up("patient,x,y", 120, 1, [&](Random& random, std::size_t row) {
      return fmt::format("p{},{:.3f},{}", row / 4, random.uniform() + (row / 4 < ill ? 3 : 0),
                         row / 4 < ill ? 1 : 0);
    }).save("data.csv");
    return succeed(
               "vnet cv --data data.csv --target y --seed 1 --set ensemble=1 --set "
               "data.split.group=patient --json")
        .json();
  };
  const auto enough = patients(6);
  for (const auto& fold : enough["folds"]) CHECK(fold["metrics"]["auc"] == 1);
  const auto scarce = patients(4);
  CHECK(scarce["metrics"]["recall"] == 1);
  check_mentions(scarce["notices"].dump(), {"some folds lack a class"});

  made_up("site,x,y", 200, 1, [](Random& random, std::size_t row) {
    return fmt::format("{},{:.4f},{}", row % 2 == 0 ? "" : "s" + std::to_string(row % 20),
                       random.normal(), row % 3);
  }).save("data.csv");
  const auto gaps = succeed(
                        "vnet cv --data data.csv --target y --epochs 1 --set ensemble=1 --set "
                        "data.split.group=site --json")
                        .json();
  check_mentions(gaps["notices"].dump(), {"missing in 100 of 200 rows"});
  for (const auto& fold : gaps["folds"]) CHECK((fold["rows"] >= 30 && fold["rows"] <= 50));
}

TEST_CASE_FIXTURE(Scratch,
                  "a model that learns nothing, and a target that cannot be learned, get a word") {
  const Finished wild_rate = succeed(
      "vnet train --config $SOURCE/configs/mlp.json --output m --set "
      "optimizer.learning_rate=100 --epochs 3 --set require=null --strict");
  check_mentions(wild_rate.out, {"no better than the naive", "learning rate of 100"});

  MadeUp table = noisy_line(300, 1);
  table.rows[40] = "0,0,0,0,0,0,987654";
  table.save("data.csv");
  const Finished checked = succeed("vnet check --data data.csv --target y --strict");
  check_mentions(checked.out + checked.err, {"to 987654", "1 wild value", "line 42"});
  check_mentions(succeed("vnet check --data data.csv --target a --task classification").err,
                 {"too few rows to learn each from"});
}

TEST_CASE_FIXTURE(Scratch,
                  "scores are broken down by any column, and a threshold follows from costs") {
  const MadeUp table = made_up("x,region,day,y", 1'000, 1, [](Random& random, std::size_t row) {
    const double x = random.normal();
    const bool is_north = row % 4 == 0;
    return fmt::format("{:.4f},{},2024-01-{:02},{}", x, is_north ? "north" : "<south>",
                       row % 25 + 1, (is_north ? x : x + 2 * random.normal()) > 0 ? 1 : 0);
  });
  table.save("data.csv");
  const std::string train =
      "vnet train --data data.csv --target y --set data.features=x --set ensemble=2 --epochs 10 "
      "--seed 1 --json ";
  CHECK(succeed(train + R"(--set 'threshold={"false_positive": 1, "false_negative": 4}')")
            .json()["threshold"] < 0.35);
  CHECK(succeed(train + R"(--set 'threshold={"false_positive": 4, "false_negative": 1}')")
            .json()["threshold"] > 0.65);

  const auto scored = succeed(
                          "vnet eval --weights model.safetensors --data - --by region --by day "
                          "--by x --report r.html --json <data.csv")
                          .json();
  const auto& segments = scored["segments"];
  REQUIRE(segments.size() == 12);
  CHECK((segments[1]["value"] == "north" && segments[1]["rows"] == 250 &&
         segments[1]["metrics"]["auc"] > 0.99));
  CHECK(segments[0]["metrics"]["auc"] < 0.8);
  CHECK((segments[2]["column"] == "day" && segments[2]["value"] == "2024-01-01 to 2024-01-05" &&
         segments[2]["rows"] == 200));
  CHECK(scored["importances"][0]["name"] == "x");
  check_mentions(contents("r.html"), {"&#60;south&#62;", "95% interval", "naive"});
  check_fails(2, "vnet eval --weights model.safetensors --data data.csv --by regoin",
              {"--by", "region"});
}

TEST_CASE_FIXTURE(Scratch, "the examples give no cause for doubt") {
  for (const auto& config : std::filesystem::directory_iterator(source_path("configs"))) {
    const std::string name = config.path().filename();
    if (name.starts_with("fashion") || name.ends_with("schema.json") || !name.ends_with(".json"))
      continue;
    CAPTURE(name);
    CHECK(succeed("vnet train --strict --output m --config " + config.path().string())
              .out.find("NOTE") == std::string::npos);
  }
}

}  // namespace

}  // namespace vnet::test
