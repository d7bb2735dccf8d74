#include <fmt/format.h>

#include <cmath>

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr std::string_view quick = " --data data.csv --target y --fast --epochs 5 --seed 1 ";

Finished train(const std::string& more) {
  return shell(fmt::format("vnet train{}--json {}", quick, more));
}

Words features_of(const std::string& more = "") {
  Words names;
  const auto checked = succeed(fmt::format("vnet check{}--json {}", quick, more)).json();
  for (const auto& feature : checked["features"]) names.push_back(feature["name"]);
  return names;
}

void save_labelled(std::string_view rare, std::string_view common, double share) {
  made_up("x,y", 600, 1, [&](Random& random, std::size_t) {
    const double x = random.uniform();
    return fmt::format("{:.4f},{}", x, x + 0.1 * random.normal() < share ? rare : common);
  }).save("data.csv");
}

TEST_CASE_FIXTURE(Scratch,
                  "a model knows every row of a large table, and test_ gates judge the others") {
  const MadeUp table = coin_flips(13'000, 1);
  table.first(10'000).save("data.csv");
  table.save("grown.csv");
  REQUIRE(train("").code == 0);
  const std::string eval = "vnet eval --weights model.safetensors --json ";
  const std::size_t seen =
      succeed(eval + "--data grown.csv --require 'test_accuracy>=0.4'").json()["seen_rows"];
  CHECK((seen >= 10'000 && seen < 10'030));
  const Finished unfair =
      shell(eval + "--data data.csv --require 'test_accuracy>=0' --require 'accuracy>=0'");
  CHECK(unfair.code == 1);
  CHECK(unfair.json()["requirements"][0]["value"].is_null());
  CHECK(unfair.json()["requirements"][1]["passed"] == true);
  check_mentions(unfair.err, {"too few", "pass --data"});
  check_fails(2, fmt::format("vnet train{}--set data.test=data.csv", quick),
              {"data.test", "too few"});
}

TEST_CASE_FIXTURE(Scratch, "in a survey, an equal row of another file is new") {
  const auto answers = [](Random& random, std::size_t) {
    return fmt::format("a{},b{},{}", random.below(3), random.below(3), random.below(2));
  };
  made_up("a,b,y", 400, 1, answers).save("data.csv");
  made_up("a,b,y", 400, 2, answers).save("new.csv");
  REQUIRE(train("").code == 0);
  CHECK(
      succeed("vnet eval --weights model.safetensors --data new.csv --json").json()["seen_rows"] ==
      0);
  CHECK(
      succeed("vnet eval --weights model.safetensors --data data.csv --json").json()["seen_rows"] ==
      400);
}

TEST_CASE_FIXTURE(Scratch, "leaks are left out, and what is merely strong or smooth stays") {
  made_up("entry,verdict,strong,shop,y", 300, 1, [](Random& random, std::size_t row) {
    const bool label = row >= 150;
    return fmt::format("{},{},{:.3f},s{},{}", row + 1, label ? "bad" : "fine",
                       random.uniform() + (label ? 2 : 0), row / 10, label ? 1 : 0);
  }).save("data.csv");
  CHECK(features_of() == Words{"strong", "shop"});
  CHECK(features_of(R"(--set 'data.features=["entry","verdict"]')") == Words{"entry", "verdict"});
  check_fails(
      2,
      R"(vnet check --data data.csv --target y --set 'layers=[{"type":"DenseLayer","n_inputs":34,"n_neurons":1}]')",
      {"\"entry\"", "data.features"});

  made_up("year,copy,x,y", 120, 1, [](Random& random, std::size_t row) {
    const double y = std::sin(static_cast<double>(row) / 15) + 0.1 * random.normal();
    return fmt::format("{},{:.3f},{:.3f},{:.3f}", 1900 + row, y, random.normal(), y);
  }).save("data.csv");
  CHECK(features_of() == Words{"year", "x"});

  made_up("entry,y", 100, 1, [](Random&, std::size_t row) {
    return fmt::format("{},{}", row, row / 50);
  }).save("data.csv");
  check_fails(3, fmt::format("vnet check{}", quick), {"no column left", "data.features"});
}

TEST_CASE_FIXTURE(Scratch, "an id that settles the target holds its rows out together") {
  made_up("patient_id,x,y", 300, 1, [](Random& random, std::size_t row) {
    return fmt::format("p{},{:.3f},{}", row / 5, random.normal(), Random(row / 5).below(2));
  }).save("data.csv");
  CHECK(succeed(fmt::format("vnet init{}", quick)).json()["data"]["split"]["group"] ==
        "patient_id");
  CHECK(features_of("--set data.split=random") == Words{"patient_id", "x"});
  // The file is read once, so a pipe does as well.
  const auto piped = succeed("cat data.csv | vnet check --data - --target y --json").json();
  CHECK(piped["config"]["data"]["split"]["group"] == "patient_id");
}

TEST_CASE_FIXTURE(Scratch, "the positive class is the one that people ask about") {
  for (const auto& [rare, common, share, positive] : {std::tuple("fraud", "legit", 0.1, "fraud"),
                                                      {"cat", "dog", 0.45, "cat"},
                                                      {"negative", "positive", 0.1, "positive"},
                                                      {"not spam", "spam", 0.1, "spam"},
                                                      {"no", "Yes", 0.1, "Yes"},
                                                      {"2", "10", 0.1, "10"},
                                                      {"false", "true", 0.1, "true"}}) {
    save_labelled(rare, common, share);
    CHECK(train("").json()["positive"] == positive);
  }
  save_labelled("fraud", "legit", 0.45);
  for (const char* command : {"train --set threshold=0.8", "train --require 'fold_recall>0.5'",
                              "cv --require 'f1>0.5'", "train --set data.monotone.x=-1"})
    check_fails(2, fmt::format("vnet {}{}", command, quick), {"could be about", "data.positive"});
  CHECK(train("--require 'fold_auc>0.5' --set threshold=0.5").code == 0);
  REQUIRE(train("--set data.positive=legit --set threshold=0.8 --set data.test=0.3 --output old")
              .code == 0);
  CHECK(succeed("vnet train --data data.csv --set init_from=old --epochs 1 --json")
            .json()["positive"] == "legit");

  REQUIRE(train("--set data.positive=fraud --set threshold=0.2 --set data.test=0.3 --output new")
              .code == 0);
  const auto compared =
      shell("vnet eval --weights new --baseline old --metric recall --data data.csv --json")
          .json()["baseline"];
  CHECK(compared["difference"] == 0);
  CHECK(compared["rows"] == 180);
}

TEST_CASE_FIXTURE(Scratch, "a threshold is scored on rows that did not choose it") {
  coin_flips(300, 1).save("data.csv");
  // On its own rows, a threshold's recall could never fall short of the goal.
  std::size_t short_of_it = 0;
  for (int seed = 0; seed < 10; ++seed) {
    const auto run = train(fmt::format("--seed {} --set ensemble=1 --set data.validation=0.3 --set "
                                       "'threshold=recall>=0.5'",
                                       seed))
                         .json();
    short_of_it += run["metrics"]["val_recall"] < 0.5 ? 1 : 0;
  }
  CHECK(short_of_it > 0);

  save_labelled("a", "b", 0.5);
  REQUIRE(train(R"(--set ensemble=5 --set data.positive=b --set 'threshold={"top": 0.1}')").code ==
          0);
  const Words lines =
      lines_of(succeed("vnet predict --weights model.safetensors --data data.csv").out);
  CHECK(std::abs(std::ranges::count(lines, "b") - 60) < 30);

  made_up("x,y", 300, 1, [](Random& random, std::size_t) {
    return fmt::format("k{},{}", random.below(2), random.below(2));
  }).save("data.csv");
  const Finished unmet = train("--set 'threshold=precision>=0.99'");
  CHECK(unmet.code == 1);
  CHECK(unmet.json()["model"] == "model.safetensors.rejected");
}

TEST_CASE_FIXTURE(Scratch, "scores of only some folds have a name of their own") {
  noisy_line(400, 1).save("data.csv");
  const auto fast = train("").json()["metrics"];
  CHECK((fast.contains("part_rmse") && !fast.contains("fold_rmse")));
  CHECK(train("--require 'fold_rmse<=100'").json()["metrics"].contains("fold_rmse"));
  const auto pair = train("--set ensemble=2 --require 'fold_rmse<=100'").json();
  CHECK(pair["requirements"][0]["value"] == pair["metrics"]["part_rmse"]);
}

TEST_CASE_FIXTURE(Scratch, "a gate judges by the weights") {
  made_up("x,w,y", 900, 1, [](Random& random, std::size_t row) {
    const double x = random.uniform();
    const bool is_heavy = row % 10 == 0;
    return fmt::format("{:.4f},{},{}", x, is_heavy ? 50 : 1,
                       (is_heavy ? random.uniform() : x) < 0.5 ? "a" : "b");
  }).save("data.csv");
  const auto run = train(
                       "--set data.weight=w --set data.test=0.3 --require 'accuracy>=0.9' "
                       "--require 'unweighted_accuracy>=0'")
                       .json();
  CHECK(run["requirements"][0]["value"] == run["metrics"]["test_weighted_accuracy"]);
  CHECK(run["requirements"][1]["value"] == run["metrics"]["test_unweighted_accuracy"]);
  CHECK(run["requirements"][0]["value"] != run["requirements"][1]["value"]);
}

TEST_CASE_FIXTURE(Scratch,
                  "drift fails on categories that are all new, and on dates that are all blank") {
  const auto save = [](const Path& file, char mark, bool has_dates) {
    made_up("shop,day,x,y", 900, 1, [&](Random& random, std::size_t row) {
      return fmt::format("{}{},{},{:.3f},{:.3f}", mark, random.below(80),
                         has_dates ? fmt::format("2024-03-{:02}", row % 28 + 1) : "",
                         random.normal(), random.normal());
    }).save(file);
  };
  save("data.csv", 's', true);
  save("shops.csv", 't', true);
  save("blank.csv", 's', false);
  REQUIRE(train("").code == 0);
  for (const auto& [file, code] : {std::pair("data.csv", 0), {"shops.csv", 1}, {"blank.csv", 1}})
    CHECK(shell(fmt::format(
                    "vnet drift --weights model.safetensors --require 'psi<=0.25' --data {}", file))
              .code == code);
}

TEST_CASE_FIXTURE(Scratch, "the documented job goes on promoting as columns come and go") {
  write_file(
      "run.json",
      R"({"seed": 1, "recipe": "fast", "data": {"train": "data.csv", "target": "y", "test": 0.25}})");
  std::size_t rows = 800;
  for (const char* columns : {"2,3,7", "1,2,3,7", "1,2,7"}) {
    noisy_line(rows += 200, 1).save("all.csv");
    succeed(fmt::format("cut -d, -f{} all.csv >data.csv && bash $SOURCE/docs/ci.sh run.json models",
                        columns));
  }
}

}  // namespace
}  // namespace vnet::test
