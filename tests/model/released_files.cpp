// Models and checkpoints that earlier releases wrote. They must never be written again: every later
// release has to open them.

#include <fmt/format.h>

#include "support/networks.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

TEST_CASE_FIXTURE(Scratch, "the model and the checkpoint of format 1 still open, whole") {
  succeed(R"(cp -r "$SOURCE"/tests/fixtures/format-1/* .)");
  const Words expected = lines_of(contents("predictions.csv"));
  const Words found = lines_of(
      succeed("vnet predict --weights model.safetensors --data data.csv --probabilities").out);
  REQUIRE(found.size() == expected.size());
  const auto label = [](const std::string& line) { return line.substr(0, line.find(',')); };
  const auto probability = [](const std::string& line) {
    return std::stod(line.substr(line.find(',') + 1));
  };
  for (std::size_t i = 1; i < found.size(); ++i) {
    CHECK(label(found[i]) == label(expected[i]));
    CHECK(probability(found[i]) == doctest::Approx(probability(expected[i])));
  }

  const auto run = succeed(
                       "vnet train --config config.json --checkpoint two-epochs.checkpoint "
                       "--resume --json --output resumed")
                       .json();
  CHECK(run["resumed_from_step"] == 8);
  const Model resumed = Model::load("resumed");
  const Model whole = Model::load("model.safetensors");
  for (const auto& [name, tensor] : whole.tensors())
    CHECK(distance(values_of(resumed.tensors().at(name)), values_of(tensor)) < 1e-4);
}

struct WithReleasedRuns : Scratch {
  Words names{"config", "grouped", "continued", "recipe"};
  nlohmann::json test_scores;

  WithReleasedRuns() {
    succeed(R"(cp "$SOURCE"/tests/fixtures/format-1/cars/* .)");
    test_scores = nlohmann::json::parse(contents("test-scores.json"));
  }

  void check_test_scores(const std::string& name, const std::string& flags) const {
    const auto found =
        succeed(fmt::format("vnet eval --config {}.json --json {}", name, flags)).json();
    CHECK(found["rows"] == test_scores[name]["rows"]);
    for (const auto& [metric, value] : test_scores[name]["metrics"].items())
      CHECK(found["metrics"][metric].get<double>() == doctest::Approx(value.get<double>()));
  }
};

TEST_CASE_FIXTURE(WithReleasedRuns, "a model of format 1 keeps its test rows and its reading") {
  for (const std::string& name : names) {
    CAPTURE(name);
    check_test_scores(name, "");
  }
}

TEST_CASE_FIXTURE(WithReleasedRuns, "the unchanged command resumes a checkpoint of format 1") {
  for (const std::string& name : names) {
    CAPTURE(name);
    const auto run = succeed(fmt::format("vnet train --config {0}.json --checkpoint {0}.checkpoint "
                                         "--resume --json --output resumed",
                                         name))
                         .json();
    CHECK(run["resumed_from_step"] > 0);
    CHECK((contents("resumed") == contents(name + ".safetensors")));
    check_test_scores(name, "--weights resumed");
  }
}

}  // namespace
}  // namespace vnet::test
