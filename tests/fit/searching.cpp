// The default recipe, cv and tune, through the program.

#include <fmt/format.h>

#include <csignal>

#include "support/process.hpp"

namespace vnet::test {
namespace {

struct WithFlowers : Scratch {
  WithFlowers() {
    succeed(R"(cp "$SOURCE"/data/iris.csv .)");
    write_file("c.json",
               R"({"seed": 3, "data": {"train": "iris.csv", "target": "species", "validation": 0.3},
      "layers": [{"type": "Linear", "out_features": 8}, "ReLU", "Dropout", {"type": "Linear", "out_features": 3}],
      "optimizer": {"learning_rate": 0.001}, "train": {"epochs": 8}})");
  }

  [[nodiscard]] static std::size_t count_of(const nlohmann::json& run, const std::string& status) {
    return static_cast<std::size_t>(std::ranges::count(
        run["trials"], status,
        [](const auto& trial) { return trial["status"].template get<std::string>(); }));
  }
};

TEST_CASE_FIXTURE(WithFlowers, "an ensemble is one model to every command, at any thread count") {
  const std::string train =
      "vnet train --config c.json --set ensemble=3 --set train.average=2 --set "
      "train.calibrate=true ";
  const auto run = succeed(train + "--threads 1 --output one --report r.html --json").json();
  succeed(train + "--threads 2 --output two");
  CHECK((contents("one") == contents("two")));
  CHECK(run["best_epochs"].size() == 3);
  CHECK(run["metrics"].contains("part_accuracy"));
  check_mentions(contents("r.html"), {"in 3 such networks"});
  CHECK(succeed("vnet inspect one --json").json()["parameters"] == 3 * (5 * 8 + 9 * 3));
  CHECK(succeed("vnet eval --weights one --data iris.csv --json").json()["rows"] == 150);
  CHECK(succeed("vnet train --data iris.csv --set init_from=one --epochs 1 --json")
            .json()["best_epochs"]
            .size() == 3);
  check_fails(2, "vnet train --config c.json --set init_from=one", {"an ensemble of 3"});
  check_fails(2, "vnet train --config c.json --require 'fold_accuracy>0'", {"one network"});
}

TEST_CASE_FIXTURE(Scratch, "the config that init prints trains the default recipe's bytes") {
  for (const std::string target : {"species", "body_mass_g"}) {
    const std::string flags =
        R"( --data "$SOURCE/data/penguins.csv" --seed 1 --epochs 3 --target )" + target;
    succeed("vnet init --output c.json" + flags + " && vnet train --config c.json && vnet train" +
            flags);
    check_mentions(contents("c.json"), {"Embedding", R"("fold": 7)", R"("scale": "soft")"});
    CHECK((contents("c.safetensors") == contents("model.safetensors")));
  }
}

TEST_CASE_FIXTURE(WithFlowers, "an ensemble that is killed resumes to the same bytes") {
  const std::string train =
      "vnet train --config c.json --set ensemble=3 --set train.average=2 --set "
      "layers.0.out_features=2000 --epochs 150 ";
  succeed(train + "--output whole");
  {
    const Process run("exec " + train + "--checkpoint c --checkpoint-every 0");
    wait_until([] { return std::filesystem::exists("c"); });
    run.signal(SIGKILL);
  }
  CHECK(succeed(train + "--checkpoint c --resume --threads 1 --output resumed --json")
            .json()["resumed_from_step"] > 0);
  CHECK((contents("resumed") == contents("whole")));
}

TEST_CASE_FIXTURE(WithFlowers, "cv gives the mean and spread of its folds, and gates on the mean") {
  const auto run = succeed("vnet cv --config c.json --data - --folds 3 --json < iris.csv").json();
  std::vector<double> losses;
  for (const auto& fold : run["folds"]) {
    CHECK(fold["rows"] == 50);
    CHECK(fold["training_rows"] == 70);
    losses.push_back(fold["metrics"]["loss"]);
  }
  const double mean = (losses.at(0) + losses.at(1) + losses.at(2)) / 3;
  CHECK(run["metrics"]["loss"].get<double>() == doctest::Approx(mean));
  CHECK(run["std"]["loss"].get<double>() ==
        doctest::Approx(std::hypot(losses[0] - mean, losses[1] - mean, losses[2] - mean) /
                        std::sqrt(2)));

  const Finished gated = shell("vnet cv --config c.json --require 'accuracy>1' --junit j.xml");
  CHECK(gated.code == 1);
  check_mentions(gated.out + contents("j.xml"), {"mean", "FAILED", "<failure"});
  check_fails(2, "vnet cv --config c.json --require 'test_accuracy>0'", {"cv does not score"});
  check_fails(3, "vnet cv --config c.json --folds 151", {"too few", "--folds"});
  CHECK(files() == Words{"c.json", "iris.csv", "j.xml"});
}

TEST_CASE_FIXTURE(WithFlowers,
                  "tune drops poor trials, survives diverging ones and opens no test file") {
  const auto run =
      succeed(R"(vnet tune --config c.json --trials 24 --json --set data.test=absent.csv \
      --set 'search={"optimizer.learning_rate": [1e-4, 0.01, 0.1, 1e30], "layers.0.out_features": {"min": 4, "max": 32, "log": true}}')")
          .json();
  CHECK(count_of(run, "dropped") > 0);
  CHECK(count_of(run, "diverged") > 0);
  CHECK(run["trials"][0]["values"].empty());
  const double best = run["metrics"]["val_log_loss"];
  CHECK(best < run["trials"][0]["score"].get<double>());
  for (const auto& trial : run["trials"])
    CHECK((trial["score"].is_null() || trial["score"].get<double>() >= best));

  succeed("vnet train --config c.tuned.json --set data.test=null --output again");
  CHECK((contents("again") == contents("c.safetensors")));
  CHECK(files() == Words{"again", "c.json", "c.safetensors", "c.tuned.json", "iris.csv"});
}

TEST_CASE_FIXTURE(WithFlowers, "tune resumes after a kill, a signal or its time budget") {
  const std::string tune = "vnet tune --config c.json --epochs 200 ";

  const Finished short_of_time = succeed(tune + "--time-budget 0 --json");
  CHECK(short_of_time.json()["trials"].size() == 1);
  check_mentions(short_of_time.err, {"the time ran out"});
  for (const int signal : {SIGKILL, SIGTERM}) {
    const std::string before = contents("c.safetensors.trials");
    Process run("exec " + tune + "--resume --trials 10000");
    wait_until([&] { return contents("c.safetensors.trials") != before; });
    run.signal(signal);
    CHECK(run.wait().code == 128 + signal);
  }
  // However far the runs got before their signals came.
  const std::string further =
      fmt::format("{}--json --trials {} ", tune,
                  nlohmann::json::parse(contents("c.safetensors.trials"))["trials"].size() + 3);
  CHECK(succeed(further + "--resume").json()["trials"] ==
        succeed(further + "--output whole").json()["trials"]);
  CHECK((contents("c.safetensors") == contents("whole")));

  write_file("c.safetensors.trials", "{}");
  check_mentions(succeed(tune + "--resume --trials 1").err,
                 {"c.safetensors.trials.old", "no list of trials"});
}

TEST_CASE_FIXTURE(WithFlowers, "a search that cannot work is refused") {
  const auto refused = [](int code, const std::string& flags, const Words& parts) {
    check_fails(code, "vnet tune --config c.json --trials 3 " + flags, parts);
  };
  refused(2, "--set 'search.optimizer.learning_rat=[1]'", {"trial 2", "learning_rate"});
  refused(2, "--set 'search.data.test=[0.1]'", {"search cannot vary"});
  refused(2, "--set 'search.train.epochs=[]'", {"empty list"});
  refused(2, R"(--set 'search.train.epochs={"min": 0, "max": 4, "log": true}')", {"no range"});
  check_mentions(succeed("vnet tune --config c.json --trials 2 --set data.validation=null --set "
                         "ensemble=2 --set 'search.ensemble=[1]'")
                     .err,
                 {"data.validation is 0.2"});
  refused(4, "--set optimizer.learning_rate=1e30", {"no trial gave"});
}

}  // namespace
}  // namespace vnet::test
