// Gates, baselines, thresholds and the reports that a CI job keeps.

#include <fmt/format.h>

#include "vnet/core/random.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

struct WithIris : Scratch {
  std::string train =
      "vnet train --data iris.csv --target species --seed 1 --epochs 20 --output m ";
  std::string eval = "vnet eval --data iris.csv --weights m ";

  WithIris() { succeed(R"(cp "$SOURCE/data/iris.csv" . && )" + train); }
};

TEST_CASE_FIXTURE(WithIris, "a failed gate still reports, and keeps the earlier model") {
  const std::string before = contents("m");
  const Finished run = shell(train +
                             "--set data.validation=0.2 --set data.test=0.2 --require 'accuracy>1' "
                             "--require 'val_loss<9' --json --junit j.xml");
  const auto json = run.json();
  CHECK(run.code == 1);
  CHECK(json["model"] == "m.rejected");
  CHECK(json["requirements"][0] == nlohmann::json{{"rule", "accuracy>1"},
                                                  {"value", json["metrics"]["test_accuracy"]},
                                                  {"passed", false}});
  CHECK(json["requirements"][1]["passed"] == true);
  CHECK((contents("m") == before));
  CHECK(files() == Words{"iris.csv", "j.xml", "m", "m.rejected"});
  check_mentions(contents("j.xml"),
                 {R"(tests="2" failures="1")", R"(name="accuracy&#62;1"><failure)"});

  CHECK(shell(train + "--data none.csv --junit j.xml").code == 3);
  check_mentions(contents("j.xml"), {R"(errors="1")", "none.csv"});
}

TEST_CASE_FIXTURE(WithIris, "what the run will not report is refused before it trains") {
  const std::string endless = train + "--epochs 1000000000 ";
  check_fails(2, endless + "--require 'accuracy>=0.5'", {"held-out", "fold_accuracy"});
  check_fails(2, endless + "--require 'test_accuracy>=0.5' --set data.validation=0.2",
              {"data.test"});
  check_fails(2, endless + "--require 'train_rmse<1'", {"does not report \"rmse\""});
  check_fails(2, endless + "--set train.early_stopping=true --set ensemble=1", {"data.validation"});
  check_fails(2, endless + "--set threshold=f1", {"two classes"});
  check_fails(2, eval + "--require 'val_accuracy>0'", {"does not score"});
}

TEST_CASE_FIXTURE(WithIris, "an undefined metric fails its gate, and --strict fails on a warning") {
  CHECK(shell("head -4 iris.csv | " + eval + "--data - --require 'auc>=0'").code == 1);
  succeed("cp iris.csv gap.csv; echo 5,3,1,1, >> gap.csv; " + eval + "--data gap.csv");
  CHECK(shell(eval + "--data gap.csv --strict").code == 1);
  CHECK(shell(train + "--data gap.csv --strict").code == 1);
  CHECK(std::filesystem::exists("m.rejected"));
}

TEST_CASE_FIXTURE(WithIris,
                  "a model may not be worse than its baseline by more than the tolerance") {
  succeed(train + "--set data.test=0.2");
  succeed(train + "--set data.test=0.2 --epochs 0 --output untrained");
  succeed(eval + "--baseline untrained");
  succeed(eval + "--baseline m --metric log_loss");
  const std::string worse = eval + "--weights untrained --baseline m ";
  CHECK(shell(worse).code == 1);
  CHECK(shell(worse + "--metric log_loss --tolerance 0.01").code == 1);
  succeed(worse + "--metric accuracy --tolerance 1");
  succeed("vnet train --data iris.csv --target sepal_width --epochs 1 --output other");
  check_fails(2, eval + "--baseline other", {"another task"});
}

TEST_CASE_FIXTURE(
    Scratch, "a fraud ensemble splits by time, fits a threshold and gates on average precision") {
  Random random(8);
  std::string table = "when,amount,risk,fraud\n";
  for (int row = 0; row < 8'000; ++row) {
    const bool fraud = random.below(100) == 0;
    const double amount = random.normal() + (fraud ? 2.5 : 0);
    table += fmt::format("2024-{:02}-{:02},{:.2f},{:.2f},{}\n", 1 + row % 12, 1 + row % 28, amount,
                         random.normal() + (fraud ? 2.5 : 0), fraud);
  }
  write_file("payments.csv", table);
  write_file(
      "fraud.json",
      R"({"seed": 1, "threshold": "recall>=0.9", "require": ["average_precision>=0.5", "val_recall>=0.8"],
    "data": {"train": "payments.csv", "target": "fraud", "validation": 0.25, "test": 0.25, "split": {"time": "when"}},
    "layers": [{"type": "Linear", "out_features": 1}], "optimizer": {"type": "Adam", "learning_rate": 0.05}})");
  const auto trained = succeed("vnet train --config fraud.json --json").json();
  CHECK(trained["positive"] == "true");
  CHECK(trained["threshold"] != 0.5);
  const auto scored = succeed("vnet eval --config fraud.json --json").json();
  CHECK(scored["metrics"]["recall"] == trained["metrics"]["test_recall"]);
  CHECK(scored["requirements"].size() == 1);
  CHECK(
      succeed("vnet eval --config fraud.json --json --threshold 0.99").json()["metrics"]["recall"] <
      scored["metrics"]["recall"]);

  const auto flagged = [](const std::string& flags) {
    return std::ranges::count(
        lines_of(succeed("vnet predict --config fraud.json --data payments.csv " + flags).out),
        "true");
  };
  const auto matrix = succeed("vnet eval --config fraud.json --data payments.csv --json")
                          .json()["confusion_matrix"];
  CHECK(flagged("") == matrix[0][1].get<int>() + matrix[1][1].get<int>());
  CHECK(flagged("--threshold 0") == 8'000);
}

TEST_CASE_FIXTURE(Scratch, "the report stands alone, and keeps hostile names as text") {
  write_file("t.csv", replaced(replaced(clean_table(), "size", "<script>alert(1)</script>"), "yes",
                               "'><img src=x>"));
  succeed(
      "vnet train --data t.csv --target y --epochs 3 --set data.validation=0.3 --require 'loss>0' "
      "--set ensemble=1 --report a.html");
  succeed(
      "vnet train --data t.csv --target count --task regression --epochs 1 --output r && vnet eval "
      "--weights r --data t.csv --report b.html");
  check_mentions(contents("a.html"), {"<svg", "Loss", "Validation metrics", "Confusion matrix",
                                      "ROC", "Precision against recall", "Gains by tenths",
                                      "Calibration", "Permutation importance", "Network",
                                      "All gates passed", "Resolved config", "&#60;script&#62;"});
  check_mentions(contents("b.html"), {"Predicted against actual", "Residuals", "Gains by tenths",
                                      "How much rmse rises"});
  for (const char* banned : {"<script", "<img", "://", "url(", "nan"})
    CHECK((contents("a.html") + contents("b.html")).find(banned) == std::string::npos);
}

TEST_CASE_FIXTURE(Scratch,
                  "the script of docs/ci.md promotes a model, and keeps it against a worse one") {
  const std::string script = R"(bash "$SOURCE/docs/ci.sh" "$SOURCE/configs/mlp.json" models )";
  succeed(script);
  const std::string promoted = contents("models/current.safetensors");
  CHECK(shell(script + "--epochs 1 --set require=null --set optimizer.learning_rate=0.001").code ==
        1);
  CHECK((contents("models/current.safetensors") == promoted));
  check_mentions(contents("models/eval.xml"), {"baseline", "<failure"});
}

TEST_CASE_FIXTURE(Scratch, "a baseline for another column in the same place is refused") {
  write_file("a.csv", "x,y,z\n1,2.5,7.5\n2,3.5,1.5\n");
  write_file("b.csv", "x,z\n1,7.5\n2,1.5\n");
  succeed(
      "vnet train --data a.csv --target y --ignore z --output y && vnet train --data b.csv "
      "--target z --output z");
  check_fails(2, "vnet eval --weights y --data a.csv --baseline z", {"another task or target"});
}

TEST_CASE_FIXTURE(Scratch, "eval refuses a model that its config would no longer give") {
  write_file("t.csv", clean_table());
  const std::string config =
      R"({"data": {"train": "t.csv", "target": "y"}, "optimizer": {"learning_rate": 0.1},
      "layers": [{"type": "DenseLayer", "n_neurons": 4}, "ReLU", {"type": "DenseLayer", "n_neurons": 2}]})";
  write_file("c.json", config);
  const std::string eval = "vnet eval --config c.json --data t.csv";
  succeed("vnet train --config c.json --epochs 2 --set optimizer.learning_rate=0.2 && " + eval);
  for (const auto& [from, to, key] : {std::tuple("ReLU", "Tanh", "layers"),
                                      {R"("y")", R"("colour")", "data.target"},
                                      {R"("y")", R"("y", "ignore": "size")", "data.ignore"}}) {
    write_file("c.json", replaced(config, from, to));
    check_fails(2, eval, {key, "--weights c.safetensors"});
    succeed(eval + " --weights c.safetensors");
  }
  write_file("c.json", config);
  CHECK(shell("vnet train --config c.json --require 'train_loss<0'").code == 1);
  check_fails(2, eval, {"optimizer.learning_rate"});
}

TEST_CASE_FIXTURE(Scratch, "no chart of a report has a mark for each row") {
  noisy_line(200, 1).save("t.csv");
  succeed("vnet train --data t.csv --target y --fast --set ensemble=5 --seed 1 --report r.html");
  const std::string page = contents("r.html");
  check_mentions(page, {"200 out-of-fold rows", "Error on the folds", "Effect of", "Residuals"});
  std::size_t paths = 0;
  for (std::size_t at = page.find(" d=\"", page.find("<h2>Predictions")); at != std::string::npos;
       at = page.find(" d=\"", at + 1), ++paths) {
    const std::string_view path = std::string_view(page).substr(at, page.find('/', at) - at);
    CHECK(std::ranges::count(path, 'M') + std::ranges::count(path, 'L') <= 200 / 5);
  }
  CHECK(paths > 50);
}

}  // namespace
}  // namespace vnet::test
