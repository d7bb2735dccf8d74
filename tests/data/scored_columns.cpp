// A scored set of made-up columns, each with the decisions that an analyst could defend. Whoever
// changes a rule sees here which cases it gains and which it loses. The answers are model-labelled.

#include <fmt/format.h>

#include "support/made_up.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

constexpr std::size_t scored_rows = 600;
constexpr std::uint64_t scored_seeds = 3;

using Values = std::function<double(Random&, std::size_t row)>;

// How a column bears on the target.
enum class Effect : std::uint8_t {
  none,
  smooth,  // It rises with the value.
  rough,   // Each value has one of its own.
  drift,   // It wanders a little along the rows.
};

struct ScoredColumn {
  std::string name;
  Values values;
  Effect effect;
  Words allowed;  // Of number, both, category, left_out and group.
};

Values uniform(std::uint32_t low, std::uint32_t high) {
  return [=](Random& random, std::size_t) { return low + random.below(high - low + 1); };
}
// So many values between two bounds, which the rows share at random.
Values some_of(std::uint32_t count, std::uint32_t low, std::uint32_t high) {
  return [=](Random& random, std::size_t) {
    return low + Random(random.below(count)).below(high - low);
  };
}
Values runs_of(std::size_t rows, std::size_t first = 1, std::size_t step = 1) {
  return [=](Random&, std::size_t row) {
    const std::size_t value = first + row / rows * step;
    return static_cast<double>(value);
  };
}
Values shuffled_counter() {
  return [](Random&, std::size_t row) { return static_cast<double>(1 + row * 7 % scored_rows); };
}
Values counts_around(double mean) {
  return [=](Random& random, std::size_t) {
    return std::floor(-mean * std::log1p(-random.uniform()));
  };
}

std::vector<ScoredColumn> scored_columns() {
  using enum Effect;
  const Words number{"number"};
  const Words numeric{"number", "both"};
  const Words code{"category"};
  const Words out{"left_out"};
  const Words group{"group"};
  return {
      // These are quantities.
      {"age", uniform(18, 80), smooth, number},
      {"f1", uniform(1, 60), smooth, number},
      {"f2", uniform(1, 60), none, number},
      {"f3", uniform(10'000, 900'000), smooth, number},
      {"f4", runs_of(20), smooth, number},
      {"week", runs_of(12), rough, number},
      {"year", runs_of(1, 1400), smooth, number},
      {"t", runs_of(1), drift, number},
      {"f5", shuffled_counter(), smooth, number},
      {"f6", runs_of(1), smooth, number},
      {"visits", counts_around(12), smooth, number},
      {"customers", uniform(1, 90), smooth, number},
      {"student", uniform(0, 1), rough, number},
      {"distance_to_school", uniform(1, 90), none, number},
      {"lines_of_code", uniform(10, 120), none, number},
      {"amount_paid", uniform(100, 90'000), none, number},
      {"maxbid", uniform(100, 90'000), none, number},
      {"LIPID", uniform(100, 9'000), none, number},
      {"follower_num", counts_around(40'000), smooth, number},
      // These are quantities of a group, which its rows repeat.
      {"median_income", some_of(50, 20'000, 70'000), rough, number},
      {"TownPopulation", some_of(50, 20'000, 900'000), rough, number},
      {"f7", some_of(50, 20'000, 70'000), rough, numeric},
      {"f8", some_of(40, 500, 4'000), rough, numeric},
      {"f9", some_of(50, 20'000, 70'000), smooth, number},
      // These are codes.
      {"zip", some_of(60, 10'000, 99'999), none, code},
      {"ProductID", uniform(1, 50), none, code},
      {"itemid", uniform(1, 50), rough, code},
      {"plan_code", uniform(1, 6), rough, code},
      {"store", uniform(1, 45), none, code},
      {"hospital", some_of(40, 1'000, 5'000), rough, code},
      {"county", runs_of(15), none, code},
      {"lot_no", runs_of(10, 4'000, 17), none, code},
      {"c1", runs_of(10), rough, code},
      {"c2", uniform(1, 40), rough, code},
      {"c3", some_of(50, 100'000, 900'000), rough, {"category", "both"}},
      {"c4", uniform(1, 40), none, code},
      {"c5", uniform(1, 8), rough, code},
      // These only tell the rows apart.
      {"id", shuffled_counter(), none, out},
      {"orderid", uniform(1, 900'000), none, out},
      {"ticket_id", uniform(1, 900), none, out},
      {"Record No", runs_of(1), drift, out},
      {"account_number", uniform(1'000'000, 9'999'999), none, out},
      {"i1", runs_of(1), drift, out},
      {"i2", shuffled_counter(), none, out},
      {"i3", uniform(1'000'000, 9'999'999), none, out},
      // These are subjects with several rows.
      {"patient_id", runs_of(6), rough, group},
      {"Subject", runs_of(40, 301, 3), none, group},
      {"userId", uniform(1, 150), rough, group},
      {"participant_no", runs_of(10), rough, group},
      {"id", runs_of(4), rough, group},
  };
}

std::string table_of(const ScoredColumn& column, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> values;
  for (std::size_t row = 0; row < scored_rows; ++row) values.push_back(column.values(random, row));
  const auto [low, high] = std::ranges::minmax(values);
  return made_up(column.name + ",x,y", scored_rows, seed + 100,
                 [&](Random& noise, std::size_t row) {
                   const double value = values[row];
                   const std::array effects{
                       0.0, 8 * (value - low) / (high - low),
                       2.0 * Random(seed + 7 * static_cast<std::uint64_t>(value)).normal(),
                       0.9 * std::sin(static_cast<double>(row) / 40)};
                   const double x = noise.normal();
                   return fmt::format("{},{:.3f},{:.3f}", value, x,
                                      effects.at(static_cast<std::size_t>(column.effect)) + x / 4 +
                                          noise.normal());
                 })
      .text();
}

std::string decision_on(const ColumnSpec& column) {
  if (column.role == Role::split) return "group";
  if (column.role == Role::left_out) return "left_out";
  return column.also_codes ? "both" : column.kind_name();
}

TEST_CASE_FIXTURE(Scratch, "the rules read the scored columns rightly, but for the known misses") {
  const std::vector<ScoredColumn> columns = scored_columns();
  Words wrong;
  for (const ScoredColumn& column : columns) {
    for (std::uint64_t seed = 0; seed < scored_seeds; ++seed) {
      const std::string decision =
          decision_on(plan_for(table_of(column, seed), {"recipe=1"}).schema.columns.front());
      if (std::ranges::count(column.allowed, decision) > 0) continue;
      wrong.push_back(column.name + " as " + decision);
      break;
    }
  }
  MESSAGE(fmt::format("{} of {} columns are wrong", wrong.size(), columns.size()));
  // Neither their names nor their values tell these from quantities.
  CHECK(join(wrong, ", ") == "c4 as number, c5 as number, i3 as number");
}

// A table whose target has so many rows of each value, from `first` on.
std::string table_of_counts(const std::vector<std::size_t>& rows, int first = 0,
                            const std::string& name = "y") {
  MadeUp table{"x," + name, {}};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t row = 0; row < rows[i]; ++row)
      table.rows.push_back(
          fmt::format("{}.5,{}", table.rows.size() % 17, first + static_cast<int>(i)));
  }
  return table.text();
}

Task task_of(const std::string& table, Words assignments = {}) {
  assignments.insert(assignments.end(), {"data.target=2", "recipe=1"});
  return plan_for(table, assignments).targets().task();
}

TEST_CASE_FIXTURE(Scratch, "whole targets that thin out are a quantity, and labels stay classes") {
  using Shapes = std::vector<std::vector<std::size_t>>;
  const std::vector<std::size_t> counts{300, 150, 70, 30, 14, 6, 2, 1};
  for (const auto& rows : Shapes{counts,
                                 {200, 60, 15, 4, 1},
                                 {2, 8, 25, 60, 80, 55, 20, 9, 1},
                                 {30, 0, 0, 2, 9, 20, 45, 60, 50, 30, 12, 5, 1},
                                 {150, 90, 70, 40, 15, 30, 6, 3, 4, 1, 12, 0, 2, 0, 0, 3},
                                 {1, 1, 2, 1, 3, 1, 1, 2}}) {
    CAPTURE(rows.front());
    CHECK(task_of(table_of_counts(rows)) == Task::regression);
  }
  for (const auto& rows : Shapes{{50, 55, 48, 52, 47, 51, 49, 53, 50, 45},
                                 {300, 20, 2},
                                 {70, 80, 15, 0, 12, 10, 30},
                                 {40, 200, 5, 90, 12, 150, 8, 60, 10}}) {
    CAPTURE(rows.front());
    CHECK(task_of(table_of_counts(rows, 1)) == Task::classification);
  }
  CHECK(task_of(table_of_counts(counts, 0, "fault_type")) == Task::classification);
  for (const char* key : {"metrics=[\"accuracy\"]", "require=[\"train_f1>=0\"]",
                          "train.class_weight=balanced", "data.task=classification"}) {
    CAPTURE(key);
    CHECK(task_of(table_of_counts(counts), {key}) == Task::classification);
  }
}

TEST_CASE_FIXTURE(Scratch, "a marker in a target is known by standing apart, whatever its digits") {
  const auto table = [](const Words& odd, const char* weight = "1") {
    return made_up("x,w,y", 300, 1,
                   [&](Random& random, std::size_t row) {
                     const bool is_odd = row < odd.size();
                     return fmt::format(
                         "{:.3f},{},{}", random.normal(), is_odd ? weight : "1",
                         is_odd ? odd[row] : fmt::format("{:.2f}", 100 + 20 * random.uniform()));
                   })
        .text();
  };
  const auto check_stops = [&](const Words& odd, const Words& mentions) {
    check_refused(Failure::file, mentions, [&] { std::ignore = plan_for(table(odd)); });
  };
  check_stops(Words(5, "1000"), {"1000 could mark a missing target", "line 2"});
  check_stops(Words(5, "-3"), {"-3 could mark"});
  check_stops({"997", "997", "997", "998", "998", "998", "-9999"}, {R"("-9999","997","998")"});
  // These are an outlier, an amount of nothing, a cap, and rows that do not count.
  for (const Words& odd : {Words{"1000"}, Words(9, "0"), Words(9, "125")})
    CHECK(plan_for(table(odd)).rows.train.size() == 300);
  CHECK(plan_for(table(Words(5, "-9999"), "0"), {"data.weight=w"}).targets().task() ==
        Task::regression);
}

TEST_CASE_FIXTURE(Scratch, "a repeating subject splits the rows, unless time or the config does") {
  const auto table = [](bool is_dated) {
    return made_up("patient,day,x,y", 600, 1,
                   [&](Random& random, std::size_t row) {
                     return fmt::format("p{},{},{:.3f},{:.3f}", row % 24,
                                        is_dated ? fmt::format("2024-01-{:02}", 1 + row / 24) : "a",
                                        random.normal(), random.normal());
                   })
        .text();
  };
  const auto outcome = [](const Planned& plan) {
    return SplitSpec::names(plan.spec.data.split.by) + " " + plan.feature_names().front();
  };
  CHECK(outcome(plan_for(table(false))) == "group day");
  CHECK(outcome(plan_for(table(true))) == "time patient");
  CHECK(outcome(plan_for(table(false), {"data.split=random"})) == "random patient");
  CHECK(outcome(plan_for(table(false), {"data.categorical=patient"})) == "random patient");
  CHECK(outcome(plan_for(table(false),
                         {R"(layers=[{"type": "DenseLayer", "n_inputs": 26, "n_neurons": 1}])"})) ==
        "group patient");
}

}  // namespace
}  // namespace vnet::test
