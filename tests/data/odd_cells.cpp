// Bounds, words, units and slips among numbers, and targets that could mean two things.

#include <fmt/format.h>

#include <tuple>

#include "vnet/data/table/dates.hpp"

#include "support/made_up.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// The cells, and then 60 measurements from 10.25 to 69.25 in this format.
Words before_measurements(Words cells, const std::string& format = "{}.25") {
  for (int i = 0; i < 60; ++i) cells.push_back(fmt::format(fmt::runtime(format), 10 + i * 7 % 60));
  return cells;
}

// The values that the first cells become.
std::vector<float> first_values(const Words& cells, std::size_t count) {
  std::vector<float> values = plan_for(table_with(cells), {"data.scale=none"}).input(0);
  values.resize(count);
  return values;
}

std::string table_of_targets(const std::function<std::string(std::size_t)>& target) {
  return made_up("x,y", 300, 1,
                 [&](Random& random, std::size_t row) {
                   return fmt::format("{:.3f},{}", random.uniform(), target(row));
                 })
      .text();
}

TEST_CASE_FIXTURE(Scratch,
                  "as odd cells fill up to half of a column, it stays numbers or is refused") {
  using Odd = std::function<std::string(std::uint32_t)>;
  const std::vector<Odd> readable{[](std::uint32_t n) { return fmt::format("<0.{}", n); },
                                  [](std::uint32_t n) { return fmt::format("{}+", n); },
                                  [](std::uint32_t n) { return n % 2 == 0 ? "-" : "#DIV/0!"; }};
  const std::vector<Odd> doubtful{[](std::uint32_t n) { return n % 3 == 0 ? "refused" : "absent"; },
                                  [](std::uint32_t n) { return fmt::format("{}O.5", n); },
                                  [](std::uint32_t n) { return fmt::format("about {}", n); },
                                  [](std::uint32_t n) { return std::string(1 + n % 40, 'x'); }};
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Random random(seed);
    const std::size_t kind = seed / 2;
    Words cells;
    for (int i = 0; i < 60; ++i)
      cells.push_back(seed % 2 == 0 ? fmt::format("{:.2f}", 50 + 10 * random.normal())
                                    : std::to_string(random.below(400)));
    for (std::size_t count = 1; count <= cells.size() / 2; ++count) {
      // The last kind is a mixture of all others.
      const std::size_t drawn = kind < 7 ? kind : random.below(7);
      cells[count * 7 % cells.size()] =
          (drawn < 3 ? readable[drawn] : doubtful[drawn - 3])(1 + random.below(99));
      CAPTURE(join(cells, " | "));
      try {
        const Planned plan = plan_for(table_with(cells));
        CHECK(plan.feature("x").kind == ColumnKind::number);
      } catch (const Error& error) {
        CHECK(kind >= readable.size());
        check_mentions(error.what(), {"\"x\" is mostly numbers", "(line "});
      }
    }
  }
}

TEST_CASE_FIXTURE(Scratch, "bounds are numbers and recurring words are gaps, each with a flag") {
  const Words cells =
      before_measurements({"<0.5", "≥ 90", "70+", "below 3", "Refused", "refused", "ND", "ND", ""});
  CHECK(first_values(cells, 4) == std::vector<float>{0.5F, 90, 70, 3});
  const Planned plan = plan_for(table_with(cells));
  const Feature& x = plan.feature("x");
  REQUIRE(x.flagged_marks() == Words{"<", ">", "nd", "refused"});
  const auto flagged = [&](std::size_t flag) {
    const std::vector<float> inputs = plan.input(x.width() - x.flagged_marks().size() + flag);
    return std::vector(inputs.begin(), inputs.begin() + 9);
  };
  CHECK(flagged(0) == std::vector<float>{1, 0, 0, 1, 0, 0, 0, 0, 0});
  CHECK(flagged(3) == std::vector<float>{0, 0, 0, 0, 1, 1, 0, 0, 0});

  const std::string by_hand = R"(layers=[{"type": "DenseLayer", "n_inputs": 3, "n_neurons": 1}])";
  CHECK(plan_for(table_with(cells), {by_hand}).feature("x").flagged_marks().empty());
  CHECK(plan_for(table_with({"21", "26", "50plus", "below21"})).feature("x").highest == 50);
  CHECK(plan_for(table_with({"<30", ">30", "NO"})).feature("x").kind == ColumnKind::category);

  Words sparse = before_measurements({});
  sparse.resize(400, "not asked");
  CHECK(plan_for(table_with(sparse)).feature("x").highest == 69.25);
  const Words days{"2024-01-05", "2024-02-07", "2024-03-09", "pending", "-"};
  CHECK(plan_for(table_with(days)).feature("x").kind == ColumnKind::date);
}

TEST_CASE_FIXTURE(Scratch, "a slip or a lone word is an error with its line") {
  for (const std::string stray : {"12kg", "inf", "5%", "1O.5", "3..5", "oops"}) {
    check_refused(Failure::file,
                  {"column \"x\"", '"' + stray + "\" (line 2)", "data.missing", "data.categorical"},
                  [&] { first_values(before_measurements({stray}), 1); });
  }
  check_refused(Failure::file, {"\"€3\""},
                [] { first_values(before_measurements({"€3"}, "${}"), 1); });
  try {
    first_values(before_measurements({"oops"}), 1);
  } catch (const Error& error) {
    CHECK(error.hint().starts_with("correct them"));
  }
}

TEST_CASE_FIXTURE(Scratch,
                  "whole numbers among many codes are codes, and a zero in front makes none") {
  Words tickets;
  for (int i = 0; i < 12; ++i) tickets.insert(tickets.end(), 2, fmt::format("PC 17{}", 500 + i));
  CHECK(plan_for(table_with(before_measurements(tickets, "3470{}"))).feature("x").kind ==
        ColumnKind::category);
  CHECK(first_values(before_measurements({"007"}), 1).front() == 7);
}

TEST_CASE_FIXTURE(Scratch, "units are converted or flagged, and durations and losses are read") {
  CHECK(first_values(before_measurements({"500 g"}, "{} kg"), 1).front() == 0.5);
  CHECK(first_values(before_measurements({"950", "2M"}, "{}K"), 3) ==
        std::vector<float>{950, 2e6, 1e4});
  const std::string two_units = table_with(before_measurements({"8 km/kg", "9 km/kg"}, "{} kmpl"));
  CHECK(plan_for(two_units, {"data.marks=false"}).feature("x").flagged_marks() == Words{"km/kg"});
  CHECK(first_values({"3:45", "25:30", "1:02:03.5"}, 3) == std::vector<float>{225, 1'530, 3'723.5});
  CHECK(first_values({"1h 30min", "2m 5s", "45s", "1 days 00:00:10"}, 4) ==
        std::vector<float>{5'400, 125, 45, 86'410});
  CHECK(first_values({"$(1,446.50)", "$2,000.00", "$ -"}, 3) ==
        std::vector<float>{-1'446.5, 2'000, 0});

  Words seats;
  for (int i = 0; i < 120; ++i)
    seats.push_back(fmt::format("{}{}", 1 + i % 15, i % 2 == 0 ? 'A' : 'C'));
  CHECK(plan_for(table_with(seats)).feature("x").kind == ColumnKind::category);
}

TEST_CASE_FIXTURE(Scratch, "a date wins over a unit, and a format over a number") {
  const auto first_day = [](const std::string& format, const Words& assignments) {
    Words cells;
    for (int i = 10; i < 28; ++i) cells.push_back(fmt::format(fmt::runtime(format), i));
    const Feature x = plan_for(table_with(cells), assignments).feature("x");
    return x.kind == ColumnKind::date ? date_text(x.lowest) : "";
  };
  CHECK(first_day("201410{}T000000", {}) == "2014-10-10");
  CHECK(first_day("201410{}", {}) == "2014-10-10");
  CHECK(first_day("201410{}", {"data.numeric=x"}).empty());
  CHECK(first_day("{}102014", {"data.date_format=%d%m%Y"}) == "2014-10-10");
  CHECK(first_day("20{}-Q2", {}) == "2010-04-01");
}

TEST_CASE_FIXTURE(Scratch, "a row of units under the header is skipped") {
  const Planned plan = plan_for(replaced(clean_table(), "y\n", "y\nm,pieces,,\n"));
  CHECK(plan.input(0) == plan_for(clean_table()).input(0));
  check_mentions(plan.notices, {"row of units"});
}

TEST_CASE_FIXTURE(Scratch, "a target that could mean two things is refused, with what settles it") {
  const std::string sentinels = table_of_targets(
      [](std::size_t row) { return row % 20 == 3 ? "-9999" : fmt::format("{}.5", 10 + row % 10); });
  check_refused(Failure::file, {"line 5", "-9999", "data.missing"},
                [&] { std::ignore = plan_for(sentinels); });
  CHECK(plan_for(sentinels, {"data.missing=[-9999]"}).rows.train.size() == 285);
  CHECK(plan_for(sentinels, {"data.missing.y=NA"}).rows.train.size() == 300);

  const auto labels = [](const Words& all) {
    return table_of_targets([&](std::size_t row) { return all[row % all.size()]; });
  };
  const std::string regions = labels({"NA", "EU", "AS"});
  check_refused(Failure::file, {"\"NA\"", "data.missing"},
                [&] { std::ignore = plan_for(regions); });
  CHECK(plan_for(regions, {"data.missing.y=[]"}).targets().classes == Words{"AS", "EU", "NA"});
  CHECK(plan_for(labels({"0", "1", "2", "3+"})).targets().classes == Words{"0", "1", "2", "3+"});
  const Words long_labels{"5", "1152921504606846976", "1152921504606846977"};
  CHECK(plan_for(labels(long_labels)).targets().classes == long_labels);
  check_refused(Failure::file, {"full stop"},
                [&] { std::ignore = plan_for(labels({"low", "high", "high."})); });

  const std::string codes = table_of_targets(
      [](std::size_t row) { return std::to_string(1'003 + row % 25 * (row % 25 + 58)); });
  check_refused(Failure::usage, {"--task classification"}, [&] { std::ignore = plan_for(codes); });
  CHECK(plan_for(codes, {"data.task=classification"}).targets().classes.size() == 25);
  CHECK(plan_for(table_of_targets([](std::size_t row) { return std::to_string(row % 40); }))
            .targets()
            .task() == Task::regression);
  check_refused(Failure::usage, {"300 classes", "--task"}, [] {
    std::ignore =
        plan_for(table_of_targets([](std::size_t row) { return fmt::format("name {}", row); }));
  });
}

}  // namespace
}  // namespace vnet::test
