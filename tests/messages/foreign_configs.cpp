// Configs as users of other tools guess them, and slips that cannot be meant.

#include <doctest/doctest.h>

#include <string>
#include <utility>
#include <vector>

#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// Each error of the config, with its hint after it.
Words errors_of(const std::string& config, const std::string& flags = "") {
  write_file("c.json", config);
  const Finished run = shell("vnet check --config c.json --json " + flags);
  CHECK(run.code == 2);
  const nlohmann::json error = run.json()["error"];
  Words errors;
  for (const auto& one : error.value("errors", nlohmann::json::array({error}))) {
    errors.push_back(one["message"].get<std::string>() + "; " + one["hint"].get<std::string>());
    check_mentions(run.err, {"error: " + one["message"].get<std::string>()});
  }
  return errors;
}

void check_errors(const Words& errors, const std::vector<Words>& expected) {
  REQUIRE_MESSAGE(errors.size() == expected.size(), join(errors, "\n"));
  for (std::size_t i = 0; i < errors.size(); ++i) check_mentions(errors[i], expected[i]);
}

TEST_CASE_FIXTURE(Scratch, "a config in the words of Keras gets every error, with its line") {
  check_errors(errors_of(R"({
      "data": {"path": "t.csv", /* "x": 1, */
               "label": "y"},
      "layers": ["Flatten",
                 {"type": "Dense", "units": 8, "activation": "relu"}],
      "epochs": 5
      ,"loss": "cross_entropy",
      "optimizer": {"name": "RMSprop", "lr": -1}})"),
               {{"c.json: line 2: data.path", R"(did you mean "train"?)"},
                {"line 3: data.label", R"("target")"},
                {"line 4: layers[0]", "remove this layer"},
                {"line 5: layers[1].type", R"("DenseLayer")"},
                {"line 5: layers[1].units", R"("n_neurons")"},
                {"line 5: layers[1].activation", R"(put "ReLU" after this layer)"},
                {"line 6: epochs", R"({"train": {"epochs": 5}})"},
                {"line 7: loss", R"("CategoricalCrossEntropy")"},
                {"line 8: optimizer.name", R"("type")"},
                {"line 8: optimizer.name cannot be", R"("Adam")"},
                {"line 8: optimizer.lr is not a key", R"("learning_rate")"},
                {"line 8: optimizer.lr cannot be -1", "at least 0"}});
}

TEST_CASE_FIXTURE(Scratch, "what stands under a wrong key is checked too") {
  check_errors(errors_of(R"({"model": {"layers": [{"type": "nn.Dropout", "p": 0.1}, 64]},
                             "scheduler": {"type": "OneCycleLR"}, "hidden_layer_sizes": [8]})"),
               {{"model is not a key", "one level higher"},
                {"model.layers[0].type", R"("Dropout")"},
                {"model.layers[0].p", R"("rate")"},
                {"model.layers[1] cannot be 64", R"("out_features": 64)"},
                {"scheduler is not a key", "optimizer.schedule"},
                {"scheduler.type", R"("cosine")"},
                {"hidden_layer_sizes", R"("hidden_layers")"}});
}

TEST_CASE_FIXTURE(Scratch, "wrong values and slips join the list, and a flag's has no line") {
  check_errors(
      errors_of(R"({"data": {"separator": "::", "header": 3},
                    "threshold": "f2", "seed": 1,
                    "layers": ["Softmax", "Softmax", "ReLU"], "loss": "BinaryCrossEntropy",
                    "optimizer": {"lr_decay": 0.9}})",
                "--set seed=x"),
      {{"c.json: seed cannot be"},
       {"line 1: data.header"},
       {"line 1: data.separator"},
       {"line 2: threshold"},
       {"line 3: layers[1] is a Softmax directly after another"},
       {"line 3: layers[2] is a ReLU"},
       {"line 4: optimizer.lr_decay is 0.9", R"({"type": "exponential", "factor": 0.9})"}});
}

TEST_CASE_FIXTURE(Scratch, "a last ReLU is refused only where a classifier would train with it") {
  write_file("t.csv", clean_table());
  write_file("c.json", R"({"layers": [{"type": "Linear", "out_features": 1}, "ReLU"]})");
  const std::string run = " --config c.json --data t.csv --target ";
  check_fails(2, "vnet check" + run + "y", {"error: c.json: line 1: layers[1] is a ReLU"});
  check_fails(2, "vnet train" + run + "y --set layers.2=Sigmoid", {"layers[1] is a ReLU"});
  succeed("vnet check" + run + "size");
  // A model that was stored with a slip still opens.
  succeed("vnet train" + run + "y --epochs 0 --set optimizer.lr_decay=0.9 --output m");
  succeed("vnet eval --weights m --data t.csv");
}

}  // namespace
}  // namespace vnet::test
