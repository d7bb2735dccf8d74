// Models and checkpoints that earlier releases wrote. They must never be written again: every later
// release has to open them.

#include <fmt/format.h>

#include <sstream>

#include "vnet/model/file/checkpoint.hpp"

#include "support/networks.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// For as many of the table's first rows as the file of expected predictions has.
void check_predictions(const std::string& model, const std::string& table,
                       const std::string& expected, const std::string& flags = "",
                       double tolerance = 1e-5) {
  CAPTURE(model);
  std::string wanted = contents(expected);
  std::string found = succeed(fmt::format("head -n {} {} | vnet predict --weights {} --data - {}",
                                          lines_of(wanted).size(), table, model, flags))
                          .out;
  for (std::string* text : {&wanted, &found}) std::ranges::replace(*text, ',', '\n');
  const Words wanted_cells = lines_of(wanted);
  const Words cells = lines_of(found);
  REQUIRE(cells.size() == wanted_cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != wanted_cells[i])
      CHECK(std::stod(cells[i]) == doctest::Approx(std::stod(wanted_cells[i])).epsilon(tolerance));
  }
}

struct WithReleasedFiles : Scratch {
  WithReleasedFiles() { succeed(R"(cp -r "$SOURCE"/tests/fixtures/format-* .)"); }

  static Finished resume(const std::string& config, const std::string& checkpoint) {
    return succeed(
        fmt::format("vnet train --config {} --checkpoint {} --resume --json --output resumed",
                    config, checkpoint));
  }
};

TEST_CASE_FIXTURE(WithReleasedFiles,
                  "every released model predicts what it did, also once it is saved anew") {
  struct Released {
    std::string name, table, flags;
  };
  const std::string cars = "format-1/cars/cars.csv";
  for (const auto& [name, table, flags] :
       std::vector<Released>{{"format-1/cars/config", cars, "--probabilities"},
                             {"format-1/cars/continued", cars, "--probabilities"},
                             {"format-1/cars/recipe", cars, "--probabilities"},
                             {"format-1/cars/grouped", cars, ""},
                             {"format-1/plain/model", "format-1/plain/doses.csv", ""},
                             {"format-2/blend", "format-2/orders.csv", "--interval 0.9"},
                             {"format-2/by-hand", "format-2/orders.csv", "--probabilities"},
                             {"format-2/units-as-text", cars, ""},
                             {"format-3/blend", "format-2/orders.csv", "--interval 0.9"},
                             {"format-3/series", "format-3/later-weeks.csv", "--interval 0.9"},
                             {"format-3/claims", "format-3/policies.csv", "--derivatives"},
                             {"format-3/shrunk", "format-3/policies.csv", ""}}) {
    Model::load(name + ".safetensors").save("anew");
    CHECK(succeed("vnet inspect --json anew").json()["format"] == 4);
    for (const std::string& model : {name + ".safetensors", std::string("anew")})
      check_predictions(model, table, name + ".predictions.csv", flags);
  }
  check_predictions("format-1/model.safetensors", "format-1/data.csv", "format-1/predictions.csv",
                    "--probabilities");
}

TEST_CASE_FIXTURE(WithReleasedFiles,
                  "a model keeps its test rows since format 2, and one of format 1 asks for some") {
  for (const std::string folder : {"format-2", "format-3"}) {
    const auto expected = nlohmann::json::parse(contents(folder + "/test-scores.json"));
    for (const auto& [name, scores] : expected.items()) {
      const auto found =
          succeed(
              fmt::format("vnet eval --config {0}/{1}.json --weights {0}/{1}.safetensors --json",
                          folder, name))
              .json();
      CHECK(found["rows"] == scores["rows"]);
      for (const auto& [metric, value] : scores["metrics"].items())
        CHECK(found["metrics"][metric].get<double>() == doctest::Approx(value.get<double>()));
    }
  }
  check_fails(2, "cd format-1/cars && vnet eval --config config.json",
              {"does not record", "--data"});
}

TEST_CASE_FIXTURE(WithReleasedFiles,
                  "a released checkpoint resumes if today's reading gives its rows") {
  CHECK(resume("format-1/plain/numbers.json", "format-1/plain/two-epochs.checkpoint")
            .json()["resumed_from_step"] > 0);
  check_predictions("resumed", "format-1/plain/doses.csv",
                    "format-1/plain/resumed.predictions.csv");
  CHECK(resume("format-2/by-hand.json", "format-2/by-hand.checkpoint").json()["resumed_from_step"] >
        0);
  check_predictions("resumed", "format-2/orders.csv", "format-2/by-hand.predictions.csv",
                    "--probabilities");
  CHECK(resume("format-2/trials.json", "format-2/trials.checkpoint").json()["resumed_from_step"] ==
        672);
  // The candidates are the same, but a release may blend them in another way.
  check_predictions("resumed", "format-2/curve.csv", "format-2/trials.predictions.csv", "", 0.02);
  check_mentions(succeed("vnet tune --config format-2/by-hand.json --trials 4 --checkpoint "
                         "format-2/by-hand.trials --resume")
                     .err,
                 {"after 3 trials"});
}

TEST_CASE_FIXTURE(WithReleasedFiles,
                  "a checkpoint of format 3 ends with the model that it would have") {
  CHECK(resume("format-3/claims.json", "format-3/claims.checkpoint").json()["resumed_from_step"] >
        0);
  check_predictions("resumed", "format-3/policies.csv", "format-3/claims.predictions.csv",
                    "--derivatives");
  CHECK(resume("format-3/trials.json", "format-3/trials.checkpoint").json()["resumed_from_step"] >
        0);
  // The candidates are the same, but a release may blend them in another way.
  check_predictions("resumed", "format-2/curve.csv", "format-3/trials.predictions.csv", "", 0.02);
}

TEST_CASE_FIXTURE(WithReleasedFiles,
                  "one whose rows were split by position is kept, with the reason") {
  const std::string checkpoint = "format-1/cars/config.checkpoint";
  const std::string before = contents(checkpoint);
  const Finished run = resume("format-1/cars/config.json", checkpoint);
  CHECK(run.json()["resumed_from_step"] == 0);
  check_mentions(run.err, {"starting afresh", "other data"});
  CHECK((contents(checkpoint + ".old") == before));
}

TEST_CASE_FIXTURE(WithReleasedFiles, "inspect and init_from take every released checkpoint") {
  for (const auto& [config, checkpoint] : std::vector<std::pair<std::string, std::string>>{
           {"format-1/config.json", "format-1/two-epochs.checkpoint"},
           {"format-2/by-hand.json", "format-2/by-hand.checkpoint"},
           {"format-2/trials.json", "format-2/trials.checkpoint"},
           {"format-3/claims.json", "format-3/claims.checkpoint"},
           {"format-3/trials.json", "format-3/trials.checkpoint"}}) {
    CAPTURE(checkpoint);
    CHECK(succeed("vnet inspect --json " + checkpoint).json()["checkpoint"]["steps"] > 0);
    succeed(
        fmt::format("vnet train --config {} --set init_from={} --epochs 0 --set "
                    "train.calibrate=false --output m",
                    config, checkpoint));
    const Model model = Model::load("m");
    CHECK((model.tensors() == decode_checkpoint(read_safetensors(checkpoint)).weights()));
  }
  // These were split by position, and read a column of units as text.
  for (const std::string name : {"config", "grouped", "recipe"}) {
    const Finished run =
        succeed(fmt::format("cd format-1/cars && vnet train --config {0}.json --set "
                            "init_from={0}.checkpoint --epochs 1 --output m",
                            name));
    check_mentions(run.err, {"start afresh"});
  }
}

}  // namespace
}  // namespace vnet::test
