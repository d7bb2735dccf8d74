// What each command prints and writes when all goes well.

#include <fmt/format.h>

#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

constexpr std::string_view train_iris =
    R"(vnet train --config "$SOURCE/configs/iris.json" --output m )";

TEST_CASE_FIXTURE(Scratch,
                  "each example meets its gate, and eval repeats train's figures exactly") {
  for (const char* name : {"mlp", "iris", "penguins", "diabetes"}) {
    const std::string config = fmt::format(R"(--config "$SOURCE/configs/{}.json" --json)", name);
    const auto trained = succeed("vnet train --strict " + config).json();
    const auto scored = succeed("vnet eval --strict --threads 1 " + config).json();
    CHECK(trained["model"] == std::string(name) + ".safetensors");
    CHECK(scored["requirements"] == trained["requirements"]);
    for (const auto& [metric, value] : trained["metrics"].items()) {
      if (metric.starts_with("test_")) CHECK(scored["metrics"][metric.substr(5)] == value);
    }
  }
  CHECK(files() == Words{"diabetes.safetensors", "iris.safetensors", "mlp.safetensors",
                         "penguins.safetensors"});
}

TEST_CASE_FIXTURE(Scratch, "--json has the promised keys, and --log the history") {
  const Finished run = succeed(
      fmt::format("{} --json --quiet --epochs 30 --set data.validation=0.1 --log log", train_iris));
  const auto json = run.json();
  CHECK(run.err.empty());
  for (const char* key :
       {"/model", "/seed", "/rows", "/epochs", "/backend", "/simd", "/threads",
        "/resumed_from_step", "/samples_per_second", "/seconds/load", "/seconds/train",
        "/metrics/train_loss", "/metrics/val_accuracy", "/metrics/test_accuracy",
        "/history/29/learning_rate", "/history/0/seconds", "/history/0/val_loss",
        "/requirements/0/passed", "/warnings"}) {
    CHECK_MESSAGE(json.contains(nlohmann::json::json_pointer(key)), std::string(key));
  }
  CHECK(nlohmann::json::parse("[" + join(lines_of(contents("log")), ",") + "]") == json["history"]);

  const auto model = succeed("vnet inspect m --json").json();
  CHECK(model["format"] == 4);
  CHECK(model["parameters"] == 4 * 16 + 16 + 16 * 3 + 3);
  CHECK(model["features"][0]["name"] == "sepal_length");
  CHECK(model["classes"] == Words{"setosa", "versicolor", "virginica"});
  check_mentions(succeed("vnet inspect m").out,
                 {"131 parameters", "0.weight  (16, 4)", "\"setosa\""});
}

TEST_CASE_FIXTURE(Scratch, "with no seed a run draws one, says it and can be repeated with it") {
  write_file("t.csv", clean_table());
  const auto first = succeed("vnet train --data t.csv --target y --epochs 2 --json").json();
  succeed(
      fmt::format("cat t.csv | vnet train --data - --target y --epochs 2 --seed {} --output again",
                  first["seed"].dump()));
  CHECK((contents("again") == contents("model.safetensors")));
  CHECK(succeed("VNET_SEED= vnet train --data t.csv --target y --epochs 2 --json").json()["seed"] !=
        first["seed"]);
}

TEST_CASE_FIXTURE(Scratch, "init prints what train trains, and check trains nothing") {
  const std::string data =
      R"(--data "$SOURCE/data/penguins.csv" --target sex --seed 3 --epochs 3 --set data.validation=0.2 )";
  succeed("mkdir sub && vnet init " + data + "> printed.json && vnet init " + data +
          "--output sub/written.json");
  const Finished checked = succeed("vnet check --config printed.json");
  check_mentions(checked.out, {"266 training rows", "island", "category",
                               "\"female\" 132 (positive)", "DenseLayer"});
  check_mentions(checked.err, {"11 rows with a missing target"});
  CHECK(files() == Words{"printed.json", "sub"});
  succeed("vnet train " + data +
          "&& vnet train --config printed.json && vnet train --config sub/written.json");
  CHECK((contents("printed.safetensors") == contents("model.safetensors")));
  CHECK((contents("written.safetensors") == contents("model.safetensors")));
}

TEST_CASE_FIXTURE(Scratch, "eval prints classes and confusion, or residuals") {
  succeed(std::string(train_iris));
  const std::string setosa = R"(head -4 "$SOURCE/data/iris.csv" | vnet eval --weights m --data -)";
  check_mentions(succeed(setosa).out,
                 {"Scored 3 rows", "undefined", "actual \\ predicted", "precision"});
  const auto json = succeed(setosa + " --json").json();
  CHECK(json["confusion_matrix"][0] == std::vector{3, 0, 0});
  CHECK(json["metrics"]["f1"] == 1);
  CHECK(json["metrics"]["auc"].is_null());

  const std::string data = R"(--data "$SOURCE/data/diabetes.csv" )";
  succeed("vnet train --target progression --target s6 --epochs 1 --output two " + data);
  check_mentions(succeed("vnet eval --weights two " + data).out,
                 {"rmse.s6", "actual - predicted", "95%"});
  CHECK(lines_of(succeed("vnet predict --weights two " + data).out).front() ==
        "prediction_progression,prediction_s6");
}

TEST_CASE_FIXTURE(Scratch, "predict streams from a pipe, and ends quietly when its reader leaves") {
  succeed(std::string(train_iris));
  const Finished endless = succeed(
      "(yes 5.1,3.5,1.4,0.2 || true) | vnet predict --weights m --data - --keep 2 | head -2");
  CHECK(endless.out == "2,prediction\n3.5,setosa\n");
  CHECK(endless.err.empty());

  write_file("new.csv", "5.1:3.5:1.4:0.2\n");
  const std::string predict =
      "vnet predict --weights m --data new.csv --set data.separator=: --probabilities ";
  const auto row = succeed(predict + "--format jsonl").json();
  CHECK(row["prediction"] == "setosa");
  CHECK(row["p_setosa"] > 0.9);
  CHECK(succeed(predict + "--json").json()["predictions"][0] == row);
  CHECK(succeed(predict + "--output out.csv").out.empty());
  CHECK(contents("out.csv") == succeed(predict).out);
}

TEST_CASE_FIXTURE(Scratch, "a terminal gets a bar and colour, and a log gets plain lines") {
  const Finished logged = succeed(fmt::format("{} --epochs 40", train_iris));
  check_mentions(logged.err, {"\nepoch  1/40  loss ", "\nepoch 40/40  loss "});
  CHECK((logged.out + logged.err).find_first_of("\x1b\r") == std::string::npos);
  const std::string in_terminal = fmt::format("TERM=xterm script -qec '{}' /dev/null", train_iris);
  check_mentions(succeed("NO_COLOR= " + in_terminal).out,
                 {"█", "rows/s", " left", "\x1b[1;32mpassed"});
  CHECK(succeed("NO_COLOR=1 " + in_terminal).out.find("\x1b[1;") == std::string::npos);

  write_file("odd.csv",
             replaced(replaced(clean_table(), "size", "si\x1b[2Jze"), "yes", "\x1b]0;x\a"));
  const Finished odd = succeed(
      "vnet train --data odd.csv --target y --epochs 1 --output odd && vnet inspect odd && vnet "
      "eval --weights odd --data odd.csv");
  CHECK((odd.out + odd.err).find_first_of("\x1b\a") == std::string::npos);
}

TEST_CASE_FIXTURE(Scratch, "every help has an example") {
  CHECK(succeed("vnet --version").out.starts_with("vnet 0."));
  CHECK(succeed("vnet").out == succeed("vnet --help").out);
  check_mentions(succeed("vnet").out, {"A first command:\n  vnet train"});
  for (const char* command : {"train", "eval", "predict", "inspect", "init", "check"}) {
    check_mentions(succeed(fmt::format("vnet {} --help", command)).out,
                   {fmt::format("Example:\n  vnet {}", command)});
  }
}

}  // namespace
}  // namespace vnet::test
