// Whatever a table is like, labels that are coin flips must score at chance on held-out rows, and
// an honest table must lose nothing.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "vnet/core/scores.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

// The traps of one table.
struct Traits {
  bool has_id, has_counter, has_groups, has_copies, is_sorted, has_weights, is_survey;

  explicit Traits(Random random)
      : has_id(random.below(2) == 0),
        has_counter(random.below(2) == 0),
        has_groups(random.below(3) == 0),
        has_copies(random.below(3) == 0),
        is_sorted(random.below(2) == 0),
        has_weights(random.below(3) == 0),
        is_survey(!has_groups && !has_copies && random.below(2) == 0) {}
};

struct Record {
  std::string cells;
  bool label;
};

// `strength` is how far the label moves the column a.
std::vector<Record> records_of(const Traits& traits, std::size_t units, double strength,
                               Random& random) {
  std::vector<Record> records;
  for (std::size_t unit = 0; unit < units; ++unit) {
    const bool label = random.below(2) == 0;
    const std::string patient =
        traits.has_groups ? fmt::format("p{},", random.below(1'000'000'000)) : "";
    const double shift = label ? strength : 0;
    const double own = random.normal();  // which tells the rows of one unit from all others
    for (std::size_t visit = 0; visit < (traits.has_groups ? 3 : 1); ++visit) {
      std::string cells =
          patient + (traits.has_weights ? fmt::format("{},", 1 + random.below(3)) : "");
      cells += traits.is_survey
                   ? fmt::format("k{},s{},c", random.below(2) + static_cast<int>(shift),
                                 random.below(120))
                   : fmt::format("{:.4f},{:.4f},{:.4f}", random.normal() + shift, own, 1 / own);
      records.insert(records.end(), traits.has_copies ? 2 : 1, {cells, label});
    }
  }
  if (traits.is_sorted) std::ranges::stable_sort(records, {}, &Record::label);
  return records;
}

void save(const Traits& traits, std::span<const Record> records, const Path& file) {
  const std::string header =
      fmt::format("{}{}{}{}a,b,c,y", traits.has_id ? "id," : "", traits.has_counter ? "entry," : "",
                  traits.has_groups ? "patient_id," : "", traits.has_weights ? "w," : "");
  made_up(header, records.size(), 0, [&](Random&, std::size_t row) {
    return fmt::format("{}{}{},{}",
                       traits.has_id ? fmt::format("{},", 7'000 + 3 * row + row % 2) : "",
                       traits.has_counter ? fmt::format("{},", row + 1) : "", records[row].cells,
                       records[row].label ? "yes" : "no");
  }).save(file);
}

constexpr std::string_view learner =
    R"( --set 'layers=[{"type":"DenseLayer","n_neurons":64},"ReLU",{"type":"DenseLayer","n_neurons":64},"ReLU",{"type":"DenseLayer","n_neurons":1}]' --set optimizer=Adam --set optimizer.learning_rate=0.01 --epochs 25)";

// Each way to a held-out AUC, as a file grows.
Scores held_out_aucs(const Traits& traits, std::uint64_t seed, double strength) {
  Random random(seed);
  std::vector<Record> records = records_of(traits, 600, strength, random);
  save(traits, records, "data.csv");
  write_file("run.json",
             fmt::format(R"({{"data": {{"train": "data.csv", "target": "y", "test": 0.3{}}}}})",
                         traits.has_weights ? R"(, "weight": "w")" : ""));
  const auto run = [&](std::string_view command, std::string_view more) {
    return succeed(fmt::format("vnet {} --config run.json --threads 1 --json {}", command, more))
        .json();
  };
  const std::string plain = fmt::format("--seed {}{}", seed, learner);
  Scores aucs{{"train", run("train", plain + " --output old")["metrics"]["test_auc"]},
              {"cv", run("cv", plain + " --folds 2")["metrics"]["auc"]}};
  run("tune", plain + " --trials 2 --output tuned");
  aucs.emplace_back("tune", run("eval", "--weights tuned")["metrics"]["auc"]);

  std::ranges::move(records_of(traits, 400, strength, random), std::back_inserter(records));
  save(traits, records, "data.csv");
  aucs.emplace_back("init_from",
                    run("train", fmt::format("--seed {} --set init_from=old --epochs 2",
                                             seed + 1))["metrics"]["test_auc"]);
  const auto fresh =
      run("train", fmt::format("--seed {} --fast --epochs 8 --output new", seed + 2));
  aucs.emplace_back("folds", fresh["metrics"]["part_auc"]);
  aucs.emplace_back(
      "baseline",
      run("eval", "--weights new --baseline old --metric auc --tolerance 1")["baseline"]["value"]);
  return aucs;
}

TEST_CASE_FIXTURE(Scratch, "coin flips score at chance, however the table is laid out") {
  constexpr std::size_t tables = is_sanitized ? 2 : 12;
  std::map<std::string, double> means;
  for (std::uint64_t seed = 0; seed < tables; ++seed) {
    CAPTURE(seed);
    for (const auto& [way, auc] : held_out_aucs(Traits(Random(seed)), seed, 0)) {
      // Of 100 independent rows, the fewest here, an AUC has a standard error of 0.06.
      CHECK_MESSAGE(std::abs(auc - 0.5) < 0.2, way, " ", auc);
      means[way] += auc / tables;
    }
  }
  const double margin = 0.05 * std::sqrt(12.0 / tables);
  for (const auto& [way, mean] : means)
    CHECK_MESSAGE(std::abs(mean - 0.5) < margin, way, " ", mean);
}

TEST_CASE_FIXTURE(Scratch, "a strong column is kept, and passes its gates") {
  for (std::uint64_t seed = 0; seed < (is_sanitized ? 1 : 6); ++seed) {
    CAPTURE(seed);
    Traits traits{Random(seed)};
    traits.has_id = traits.has_counter = traits.has_groups = false;
    for (const auto& [way, auc] : held_out_aucs(traits, seed, 5))
      CHECK_MESSAGE(auc > 0.97, way, " ", auc);
    const auto checked = succeed("vnet check --config run.json --json").json();
    for (const auto& left_out : checked["left_out"])
      CHECK_MESSAGE((traits.is_survey && left_out["name"] == "c"),
                    left_out.dump());  // which is constant
    succeed("vnet train --config run.json --fast --strict --require 'test_accuracy>=0.95'");
  }
}

}  // namespace
}  // namespace vnet::test
