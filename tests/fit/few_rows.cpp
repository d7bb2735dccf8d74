#include <fmt/format.h>

#include <cmath>

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// From 12 rows to 400, most of them few.
std::size_t some_count(Random& random, int round) {
  return round < 2 ? 12
                   : static_cast<std::size_t>(12 * std::pow(33, std::pow(random.uniform(), 2)));
}

TEST_CASE_FIXTURE(Scratch,
                  "whatever the shares and the order, the positive class holds or is asked for") {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const std::size_t rows = some_count(random, round);
    const std::size_t bad_rows = 2 + random.below(static_cast<std::uint32_t>(rows / 2 - 1));
    // The class to find comes before the other in the alphabet or after it, and in the file too.
    const std::string bad = round % 2 == 0 ? "bad" : "worse";
    const std::size_t first_bad = round % 4 < 2 ? 0 : rows - bad_rows;
    const std::string file =
        made_up("x,y", rows, round, [&](Random& own, std::size_t row) {
          const bool is_bad = row >= first_bad && row < first_bad + bad_rows;
          return fmt::format("{:.4f},{}", own.normal() + (is_bad ? 2 : 0), is_bad ? bad : "good");
        }).text();
    const auto positive = [&] {
      const Planned plan = plan_for(file, {"threshold=0.2", "data.monotone.x=increasing"});
      return plan.targets().classes[plan.targets().positive];
    };
    INFO(bad_rows, " of ", rows);
    if (5 * bad_rows > 2 * rows) {
      check_refused(Failure::usage, {"data.positive"}, positive);
    } else {
      CHECK(positive() == bad);
    }
  }
}

TEST_CASE_FIXTURE(
    Scratch, "from twelve rows on, probabilities and 90% intervals are about right on new rows") {
  const int rounds = is_sanitized ? 2 : 24;
  Random random(2);
  double claimed = 0, right = 0, sure = 0, sure_and_right = 0, coverage = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::size_t rows = some_count(random, round);
    const double odds = 2 * random.uniform() - 1;
    const double strength = 4 * random.uniform();
    const std::array<std::string, 2> labels{round % 2 == 0 ? "cat" : "owl", "dog"};
    const MadeUp all =
        made_up("a,b,c,value,y", rows + 300, round, [&](Random& own, std::size_t row) {
          const double a = own.normal(), b = own.normal(), c = own.normal();
          const bool is_first =
              row < 2 ? row == 0 : own.uniform() * (1 + std::exp(odds - strength * a)) < 1;
          return fmt::format("{:.3f},{:.3f},{:.3f},{:.3f},{}", a, b, c, strength * a + own.normal(),
                             labels[is_first ? 0 : 1]);
        });
    all.first(rows).save("data.csv");
    MadeUp{all.header, {all.rows.end() - 300, all.rows.end()}}.save("new.csv");
    const std::string train = "vnet train --data data.csv --fast --threads 1 --seed 1 --json ";

    const auto scores = succeed(train + "--target y --ignore value").json()["metrics"];
    CHECK((scores.contains("fold_log_loss") || scores.contains("part_log_loss")));
    const Model model = Model::load("model.safetensors");
    const Array predicted = model.predict_file("new.csv");
    for (std::size_t row = 0; row < 300; ++row) {
      const std::size_t guess = predicted(row, 1) > predicted(row, 0) ? 1 : 0;
      const double hit = all.rows[rows + row].ends_with(model.classes()[guess]) ? 1 : 0;
      claimed += predicted(row, guess);
      right += hit;
      sure += predicted(row, guess) > 0.95 ? 1 : 0;
      sure_and_right += predicted(row, guess) > 0.95 ? hit : 0;
    }

    succeed(train + "--target value --ignore y");
    const double own =
        succeed("vnet eval --weights model.safetensors --data new.csv --interval 0.9 --json")
            .json()["metrics"]["coverage"];
    CHECK(own > 0.7);
    coverage += own / rounds;
  }
  if (is_sanitized) return;
  MESSAGE("claimed ", claimed / rounds / 300, ", right ", right / rounds / 300,
          ", right when sure ", sure_and_right / sure, ", covered ", coverage);
  CHECK(claimed / right == doctest::Approx(1).epsilon(0.025));
  CHECK(sure_and_right > 0.9 * sure);
  CHECK((coverage > 0.88 && coverage < 0.96));
}

TEST_CASE_FIXTURE(
    Scratch,
    "three groups and images get a held-out score, and nine rows say that they have none") {
  const MadeUp table = made_up("x,site,y", 90, 1, [](Random& random, std::size_t row) {
    const double x = random.normal();
    return fmt::format("{:.3f},s{},{}", x, row % 3, x + random.normal() > 0 ? 1 : 0);
  });
  table.save("data.csv");
  CHECK(succeed("vnet train --data data.csv --target y --set data.split.group=site --json")
            .json()["metrics"]["fold_auc"] > 0.7);

  std::string pixels, labels;
  for (int i = 0; i < 60; ++i) {
    pixels += {static_cast<char>(i % 2 * 100 + i), static_cast<char>(i)};
    labels += static_cast<char>(i % 2);
  }
  write_file("images", idx_bytes(8, {60, 2}, pixels));
  write_file("labels", idx_bytes(8, {60}, labels));
  CHECK(succeed("vnet train --data images --labels labels --fast --json")
            .json()["metrics"]
            .contains("part_accuracy"));

  table.first(9).save("data.csv");
  const Finished run = succeed("vnet train --data data.csv --target y --report r.html");
  check_mentions(run.err, {"has no score"});
  CHECK((run.out + contents("r.html")).find(">accuracy") == std::string::npos);
  CHECK(run.out.find("accuracy") == std::string::npos);
}

}  // namespace
}  // namespace vnet::test
