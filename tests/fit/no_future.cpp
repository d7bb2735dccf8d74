#include <fmt/format.h>

#include "vnet/data/series/replay.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/fit/prepare/prepare.hpp"

#include "support/made_up.hpp"

namespace vnet::test {
namespace {

constexpr double first_date = 19'000;

Panel panel_for(std::size_t series, std::size_t days, bool is_proportional) {
  std::vector<double> times;
  for (std::size_t day = 0; day < days; ++day)
    times.push_back(first_date + static_cast<double>(day));
  Panel panel;
  panel.keys.push_back({1});
  for (std::size_t i = 0; i < series; ++i) panel.series.push_back({static_cast<double>(i)});
  panel.targets.push_back({Smoothing(fit_clock(times, true), 14, is_proportional)});
  panel.index_series();
  return panel;
}

// Rows come in no order, and a step may have several of them or none.
SeriesRows random_rows(std::uint32_t series, std::uint32_t days, Random& random) {
  SeriesRows rows{.values = {{}}};
  for (std::uint32_t row = 0; row < series * days; ++row) {
    rows.series.push_back(random.below(series));
    rows.steps.push_back(random.below(days));
    rows.weights.push_back(random.below(4));
    rows.lines.push_back(0);
    rows.values[0].push_back(random.below(20) == 0 ? missing_value : 3 * random.uniform());
  }
  return rows;
}

std::vector<std::vector<float>> inputs_for(const Panel& panel, const SeriesRows& rows,
                                           std::span<const Question> questions) {
  const TargetPast& past = panel.targets.front();
  std::vector inputs(questions.size(), std::vector<float>(past.width()));
  const auto answer = [&](std::size_t i, const Outlook& outlook) {
    past.encode(outlook, rows.steps[questions[i].row], inputs[i].data());
  };
  replay(panel, 0, rows, all_rows(rows.steps.size()), questions, answer, 1);
  return inputs;
}

TEST_CASE("values after an origin change no input of that origin, and earlier ones do") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::uint32_t series = 1 + random.below(3);
    const std::uint32_t days = 80 + random.below(800);
    const Panel panel = panel_for(series, days, seed % 2 == 0);
    const SeriesRows rows = random_rows(series, days, random);
    const double cut = 50 + random.below(days - 60);
    std::vector<Question> questions;
    for (const std::uint32_t row : all_rows(rows.steps.size()))
      questions.push_back({row, rows.steps[row] - 1 - random.below(30)});

    SeriesRows changed = rows;
    for (std::size_t row = 0; row < rows.steps.size(); ++row) {
      if (rows.steps[row] <= cut) continue;
      changed.values[0][row] = 100 * random.uniform();
      changed.weights[row] = 1 + random.below(4);
    }
    const auto before = inputs_for(panel, rows, questions);
    const auto after = inputs_for(panel, changed, questions);
    for (std::size_t i = 0; i < questions.size(); ++i) {
      if (questions[i].origin <= cut) REQUIRE(before[i] == after[i]);
    }
    CHECK(before != after);
  }
}

// The inputs of the held-out rows, if all sales from this day on are multiplied.
std::vector<float> held_out_inputs(std::size_t changed_from, double factor,
                                   std::optional<Fold> fold) {
  made_up("shop,day,y", 3 * 200, 1, [&](Random& random, std::size_t row) {
    const std::size_t day = row / 3;
    return fmt::format("s{},{},{:.2f}", row % 3, date_text(first_date + static_cast<double>(day)),
                       (day >= changed_from ? factor : 1) *
                           (20.0 + static_cast<double>(row % 3 + day % 7) + random.normal()));
  }).save("data.csv");
  Notes notes;
  const Config config = Config::parse(
      R"({"recipe": "fast", "data": {"train": "data.csv", "target": "y", "horizon": 50, "split": {"time": "day"}}})");
  const Prepared prepared = prepare(fold ? config : config.with_assignment("data.test=0.25"),
                                    {.seed = 1, .threads = 1, .fold = fold}, notes);
  const auto& [data, rows] = prepared.rows.test->sample();
  std::vector<float> inputs;
  for (const std::uint32_t row : rows)
    inputs.insert(inputs.end(), &data->inputs(row, 0), &data->inputs(row, 0) + data->width());
  return inputs;
}

TEST_CASE_FIXTURE(Scratch, "held-out targets reach no input of the test rows, or of a backtest") {
  for (const std::optional<Fold> fold : {std::optional<Fold>(), std::optional(Fold{2, 3})}) {
    const std::vector<float> inputs = held_out_inputs(150, 1, fold);
    CHECK(inputs == held_out_inputs(150, 3, fold));
    CHECK(inputs != held_out_inputs(149, 3, fold));
  }
}

}  // namespace
}  // namespace vnet::test
