// The commands as functions of the library, which the bindings call without the program.

#include <fmt/format.h>

#include "vnet/commands/commands.hpp"
#include "vnet/core/random.hpp"

#include "support/process.hpp"

namespace vnet::test {
namespace {

using commands::Caller;
using commands::Result;

struct WithColumns : Scratch {
  WithColumns() {
    Random random(1);
    DataColumn::Numbers xs;
    DataColumn::Texts shops;
    DataColumn::Texts labels;
    std::string text = "x,shop,y\n";
    for (int row = 0; row < 200; ++row) {
      xs.push_back(random.below(400) / 4.0);
      shops.emplace_back(row % 2 == 0 ? "north" : "south");
      labels.emplace_back(xs.back() > 60 ? "yes" : "no");
      text += fmt::format("{},{},{}\n", xs.back(), shops.back(), labels.back());
    }
    columns = {{"x", xs}, {"shop", shops}, {"y", labels}};
    write_file("t.csv", text);
  }

  template <class Request>
  [[nodiscard]] Request for_training() const {
    Request request;
    request.config_json = R"({"seed": 1, "recipe": "fast", "data": {"target": "y"}})";
    request.columns = &columns;
    return request;
  }

  template <class Request>
  [[nodiscard]] Request for_model(const Result& trained) const {
    Request request;
    request.model = trained.model;
    request.columns = &columns;
    return request;
  }

  DataColumns columns;
  const std::string flags = " --data t.csv --target y --seed 1 --fast --json";
};

template <class Request>
nlohmann::json json_from(Result (*command)(const Request&, Caller&), const Request& request) {
  Caller caller;
  return nlohmann::json::parse(command(request, caller).json.dump());
}

TEST_CASE_FIXTURE(WithColumns, "requests in memory touch no file, and give what --json prints") {
  auto training = for_training<commands::TrainRequest>();
  training.saves_model = false;
  training.require = {"train_accuracy>1"};
  Caller caller;
  std::size_t last_epoch = 0;
  caller.epoch_done = [&](const commands::Progress& progress) { last_epoch = progress.epoch; };
  const Result trained = commands::run_train(training, caller);
  CHECK(files() == Words{"t.csv"});
  CHECK(last_epoch == trained.json["epochs"]);
  CHECK_FALSE(trained.verdicts.at(0).passed);
  succeed("vnet train --output m" + flags);
  CHECK((trained.model.value().tensors() == Model::load("m").tensors()));

  const auto printed = [](const std::string& command) {
    return shell("vnet " + command + " --weights m --data t.csv --json").json();
  };
  auto eval = for_model<commands::EvalRequest>(trained);
  eval.by = {"shop"};
  eval.baseline = "m";
  eval.require = {"auc>0.9"};
  CHECK(json_from(commands::run_eval, eval) ==
        printed("eval --by shop --baseline m --require 'auc>0.9'"));
  CHECK(json_from(commands::run_drift, for_model<commands::DriftRequest>(trained)) ==
        printed("drift"));
  CHECK(json_from(commands::run_predict, for_model<commands::PredictRequest>(trained)) ==
        printed("predict"));
  CHECK(json_from(commands::run_inspect, for_model<commands::ModelRequest>(trained))["layers"] ==
        succeed("vnet inspect m --json").json()["layers"]);

  eval.report = "m";
  check_refused(Failure::usage, {"--report would overwrite m"},
                [&] { json_from(commands::run_eval, eval); });
}

TEST_CASE_FIXTURE(WithColumns, "every command that reads a config takes its rows from memory too") {
  const auto plain = for_training<commands::ConfigRequest>();
  CHECK(json_from(commands::run_check, plain)["layers"] ==
        succeed("vnet check" + flags).json()["layers"]);
  CHECK(json_from(commands::run_init, plain)["layers"] ==
        succeed("vnet init" + flags).json()["layers"]);
  auto cv = for_training<commands::CvRequest>();
  cv.folds = 2;
  CHECK(json_from(commands::run_cv, cv)["metrics"] ==
        succeed("vnet cv --folds 2" + flags).json()["metrics"]);
  auto tune = for_training<commands::TuneRequest>();
  tune.trials = 2;
  tune.saves_model = false;
  const nlohmann::json tuned = json_from(commands::run_tune, tune);
  CHECK(files() == Words{"t.csv"});
  CHECK(tuned["trials"] == succeed("vnet tune --trials 2" + flags).json()["trials"]);
}

TEST_CASE_FIXTURE(WithColumns, "the library bounds a request's numbers, whoever makes it") {
  auto cv = for_training<commands::CvRequest>();
  cv.folds = 0;
  check_refused(Failure::usage, {"--folds: 0 is not", "vnet cv --help"},
                [&] { json_from(commands::run_cv, cv); });
  for (const std::string flag :
       {"--trials 0", "--trials -1", "--time-budget -1", "--time-budget nan"})
    check_fails(2, "vnet tune --data t.csv --target y " + flag, {flag.substr(0, flag.find(' '))});
  check_fails(2, "vnet cv --folds -3" + flags, {"--folds"});
  check_fails(2, "vnet train --checkpoint-every -1" + flags, {"--checkpoint-every"});
  check_fails(2, "vnet predict --weights m --data t.csv --threshold 1.5", {"from 0 to 1"});
  check_fails(2, "vnet eval --weights m --data t.csv --baseline m --tolerance -1", {"at least 0"});
}

TEST_CASE_FIXTURE(WithColumns,
                  "check shows the schema, and a request wins over what init printed") {
  succeed("vnet init --output c.json" + flags);
  const auto shop = [](const std::string& words) {
    const auto column = succeed("vnet check --json " + words).json()["columns"][1];
    CHECK_FALSE(column["reason"].get<std::string>().empty());
    return Words{column["name"], column["kind"], column["role"], column["origin"]};
  };
  CHECK(shop("--data t.csv --target y") == Words{"shop", "category", "feature", "inferred"});
  CHECK(shop("--config c.json") == Words{"shop", "category", "feature", "user"});
  for (const std::string words : {"--ignore SHOP", "--ignore 's*'", "--set data.ignore=shop"})
    CHECK(shop("--config c.json " + words) == Words{"shop", "ignore", "left_out", "user"});
  CHECK(shop("--config c.json --set data.features=shop")[2] == "feature");
  const std::string other = succeed("vnet check --json" + flags).json()["columns"][0]["name"];
  CHECK(shop("--config c.json --set data.features=" + other)[2] == "left_out");
  CHECK(succeed("vnet check --config c.json --json --ignore shop").json()["left_out"][0]["name"] ==
        "shop");
  check_mentions(succeed("vnet check --config c.json --ignore shop").out, {"origin", "left_out"});
}

TEST_CASE_FIXTURE(WithColumns, "a caller can stop training, which leaves a checkpoint") {
  auto training = for_training<commands::TrainRequest>();
  training.output = "m";
  training.epochs = "1000000";
  training.set = {"train.early_stopping=false"};
  Caller caller;
  caller.wants_stop = [] { return true; };
  CHECK_THROWS_AS(std::ignore = commands::run_train(training, caller), commands::Interrupted);
  CHECK(files() == Words{"m.checkpoint", "t.csv"});
}

}  // namespace
}  // namespace vnet::test
