#include <nlohmann/json.hpp>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

std::string written(const Spec& spec) { return readable_json(write_spec(spec, SpecScope::config)); }

TEST_CASE("a config as people type it means the same as a tidy one") {
  const std::string tidy =
      R"({"layers": [{"type": "DenseLayer", "n_neurons": 100}, {"type": "LeakyReLU"}], "loss": "CategoricalCrossEntropy",
                               "optimizer": {"type": "Adam"}, "train": {"epochs": 100}})";
  const std::string typed =
      "\xef\xbb\xbf// my net\r\n{\"train\": {\"epochs\": 1e2, \"shuffle\": null}, /* why not */ "
      "\"optimizer\": \"adam\",\r\n"
      R"("loss": "sparse_categorical_crossentropy", "seed": null, "$schema": "x",)"
      R"("layers": [{"n_neurons": 100.0, "type": "dense_layer"}, "leaky_relu"]})";
  CHECK(written(spec_of(typed)) == written(spec_of(tidy)));
}

TEST_CASE("a written config reads back as itself, with every key") {
  const std::string full =
      R"({"seed": 18446744073709551615, "data": {"train": {"images": "a", "labels": "b"}, "validation": 0.25, "test": "t.csv",
    "split": {"group": "g"}, "target": ["y", "z"], "task": "regression", "features": ["f*"], "ignore": ["i"], "categorical": ["c"], "header": false,
    "separator": ";", "decimal": ",", "skip_rows": 1, "skip_footer": 2, "encoding": "latin1", "positive": "p", "weight": "w", "scale": 255.0,
    "target_transform": "log", "missing": {"a": ["-1"]}, "date_format": {"*": "%Y"}, "case_sensitive": true},
    "layers": [{"type": "Residual", "layers": [{"type": "ELU", "alpha": 0.5}]}], "loss": {"type": "Huber", "delta": 2.0},
    "optimizer": {"type": "SGD", "learning_rate": 0.5, "momentum": 0.5, "nesterov": true, "lr_decay": 0.5, "weight_decay": 0.5, "clip_norm": 2.0,
    "schedule": {"type": "step", "warmup": 1.0, "min_rate": 0.25, "factor": 0.5, "every": 3}},
    "train": {"epochs": 3, "batch_size": "full", "shuffle": false, "early_stopping": {"metric": "val_r2", "patience": 2, "min_delta": 0.5},
    "class_weight": {"a": 2.0}}, "threshold": "recall>=0.9", "metrics": ["r2"], "init_from": "m", "require": ["r2>0"], "output": "o"})";
  CHECK(nlohmann::json::parse(written(spec_of(full))) == nlohmann::json::parse(full));
}

TEST_CASE("a model's config keeps its bytes, since checkpoints hold their digest") {
  const Spec spec = spec_of(R"({"output": "o", "metrics": "r2", "threshold": 0.5,
    "members": [{"optimizer": {"momentum": 0.5, "clip_norm": 1}, "fold": 1}],
    "train": {"calibrate": true, "dtype": "tf32", "early_stopping": true},
    "optimizer": {"type": "AdamW", "schedule": "step"}, "loss": "Huber",
    "data": {"scale": 2, "quotes": false, "header": true, "target": ["y"], "validation": "v", "test": 0.25}})");
  CHECK(compact_json(write_spec(spec, SpecScope::model)) ==
        R"({"data":{"test":0.25,"target":"y","scale":2.0},"loss":{"type":"Huber","delta":1.0},)"
        R"("optimizer":{"type":"AdamW","learning_rate":0.001,"beta_1":0.9,"beta_2":0.999,)"
        R"("epsilon":1e-07,"lr_decay":0.0,"weight_decay":0.01,)"
        R"("schedule":{"type":"step","warmup":0.0,"min_rate":0.0,"factor":0.1,"every":10}},)"
        R"("train":{"epochs":10,"batch_size":32,"shuffle":true,)"
        R"("early_stopping":{"metric":"val_loss","patience":10,"min_delta":0.0},)"
        R"("dtype":"tf32","calibrate":true},)"
        R"("members":[{"weight":1.0,"fold":1,"optimizer":{"clip_norm":1,"momentum":0.5}}],)"
        R"("threshold":0.5})");
}

std::string with_many_keys() {
  std::string text = "{";
  for (int key = 0; key <= 10'000; ++key) text += '"' + std::to_string(key) + "\": 0,";
  return text;
}

TEST_CASE("a wrong config is refused with its place and a remedy") {
  const std::vector<std::pair<std::string, Words>> cases{
      {"{\n  \"seed\": 1\n  \"data\": {}}", {"line 3, column", "comma"}},
      {"{\"seed\": 1,}", {"line 1, column 12", "remove the comma"}},
      {"{'seed': 1}", {"double quotes"}},
      {"# note\n{}", {"//"}},
      {"{\"seed\": 1e999}", {"line 1"}},
      {"{\"output\": \"caf\xe9\"}", {"line 1, column 16", "UTF-8"}},
      {R"({"data": {"train": "C:\data\x.csv"}})", {"line 1", "forward slashes"}},
      {R"({"train": {"epochs": 1, "epochs": 2}})", {R"("epochs" is given twice under "train")"}},
      {"", {"one JSON object"}},
      {"[1]", {"one JSON object"}},
      {R"({"optimiser": {}})", {"optimiser is not a key", "\"optimizer\""}},
      {R"({"layers": [{"type": "DenseLayer", "n_neuron": 3}]})",
       {"layers[0].n_neuron", "\"n_neurons\""}},
      {R"({"layers": ["ReLU", "Rleu"]})", {"layers[1]", "\"ReLU\""}},
      {R"({"layers": [{"n_neurons": 3}]})", {"layers[0].type is missing"}},
      {R"({"layers": ["Linear"]})", {"layers[0].out_features is missing", "Identity"}},
      {R"({"layers": [{"type": "DenseLayer", "n_neurons": 2.5}]})",
       {"layers[0].n_neurons cannot be 2.5", "whole number"}},
      {R"({"layers": [{"type": "DenseLayer", "n_neurons": 2, "init": "glorot"}]})",
       {"layers[0].init", "\"xavier\""}},
      {R"({"layers": [{"type": "DenseLayer", "n_neurons": 2, "distribution": "gauss"}]})",
       {"\"uniform\""}},
      {R"({"layers": [{"type": "DenseLayer", "n_neurons": 2, "bias_init": "ones"}]})",
       {"a number or \"zeros\""}},
      {R"({"layers": []})", {"layers is empty"}},
      {R"({"layers": ["ReLU"], "optimizer": {"beta_1": 0.9}})",
       {"optimizer.beta_1 is not a key of SGD"}},
      {R"({"optimizer": {"type": "SGD", "momentum": 1}})", {"optimizer.momentum", "below 1"}},
      {R"({"train": {"epochs": "10"}})", {"train.epochs", "whole number"}},
      {R"({"data": {"validation": 0.5, "test": 0.5}})", {"no rows to train on"}},
      {R"({"data": {"separator": "::"}})", {"data.separator"}},
      {R"({"data": {"split": {"time": "a", "group": "b"}}})", {"both"}},
      {R"({"metrics": ["acuracy"]})", {"metrics[0]", "\"accuracy\""}},
      {R"({"threshold": "f2"})", {"precision>=0.9"}},
      {std::string(100'000, '['), {"32 deep"}},
      {with_many_keys(), {"10,000 keys"}},
      {std::string(2'000'000, ' '), {"at most 1,048,576 bytes"}},
      {"{\"layers\": [" + join(Words(1'001, "\"ReLU\""), ",") + "]}", {"1,000 layers"}}};
  for (const auto& entry : cases)
    check_refused(Failure::usage, entry.second, [&] { std::ignore = spec_of(entry.first); });
}

TEST_CASE("--set reaches into lists and short forms, and takes JSON or else text") {
  Config config = Config::parse(
      R"({"layers": ["LeakyReLU"], "optimizer": "Adam", "data": {"validation": 0.1}})");
  for (const char* assignment :
       {"layers.0.alpha=0.5", "layers.1=Tanh", "optimizer.learning_rate=0.25",
        "data.target=[1, -1]", "data.train=a=b.csv", "data.validation=null"}) {
    config = config.with_assignment(assignment);
  }
  CHECK(written(read_spec(config, layer_types())) ==
        written(spec_of(R"({"layers": [{"type": "LeakyReLU", "alpha": 0.5}, "Tanh"],
      "optimizer": {"type": "Adam", "learning_rate": 0.25}, "data": {"target": ["1", "-1"], "train": "a=b.csv"}})")));
  check_refused(Failure::usage, {"list of 2 entries"},
                [&] { std::ignore = config.with_assignment("layers.7.alpha=1"); });
  check_refused(Failure::usage, {"path=value"},
                [&] { std::ignore = config.with_assignment("epochs"); });
}

TEST_CASE_FIXTURE(Scratch,
                  "paths in a config count from it, and a backslash that JSON swallows is caught") {
  std::filesystem::create_directory("sub");
  write_file("sub/a.json", R"({"data": {"train": "x.csv", "test": "/y.csv"}, "output": "../m"})");
  check_mentions(written(read_spec(Config::load("sub/a.json"), layer_types())),
                 {"\"sub/x.csv\"", "\"/y.csv\"", "\"sub/../m\""});
  write_file("b.json", R"({"data": {"train": "data\train.csv"}})");
  check_refused(Failure::usage, {"b.json", "forward slashes"},
                [] { std::ignore = Config::load("b.json"); });
}

}  // namespace
}  // namespace vnet::test
