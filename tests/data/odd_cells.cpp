// Bounds, words, units and slips among numbers, and targets that could mean two things.

#include <fmt/format.h>

#include <tuple>

#include "vnet/data/table/dates.hpp"
#include "vnet/model/model_data.hpp"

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
                                  [](std::uint32_t n) { return n % 2 == 0 ? "-" : "#DIV/0!"; },
                                  [](std::uint32_t n) { return n % 3 == 0 ? "refused" : "absent"; },
                                  [](std::uint32_t n) { return fmt::format("about {}", n); },
                                  [](std::uint32_t n) { return std::string(1 + n % 40, 'x'); }};
  const Odd mistyped = [](std::uint32_t n) { return fmt::format("{}O.5", n); };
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
          (drawn < readable.size() ? readable[drawn] : mistyped)(1 + random.below(99));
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

TEST_CASE_FIXTURE(Scratch, "a slip is an error with its line") {
  for (const std::string stray : {"12kg", "5%", "1O.5", "3..5"}) {
    check_refused(Failure::file,
                  {"column \"x\"", '"' + stray + "\" (line 2)", "data.missing", "data.categorical"},
                  [&] { first_values(before_measurements({stray}), 1); });
  }
  check_refused(Failure::file, {"\"€3\""},
                [] { first_values(before_measurements({"€3"}, "${}"), 1); });
  try {
    first_values(before_measurements({"1O.5"}), 1);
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

TEST_CASE_FIXTURE(Scratch,
                  "a feature's stray word is a gap, which the model knows but cannot tell") {
  const std::string table = table_with(before_measurements({"Rotary", "K41"}));
  const Planned plan = plan_for(table);
  CHECK(plan.input(0) == plan_for(table_with(before_measurements({"", ""}))).input(0));
  check_mentions(plan.notices, {"\"Rotary\", \"K41\" as gaps"});
  CHECK(ascii_lower(model_bytes_for(table)).find("rotary") == std::string::npos);

  const Model model = model_for(table);
  const auto predicted = [&](const std::string& cell) {
    return predict_for(model, "x;z\n" + cell + ";1\n").text;
  };
  for (const std::string cell : {"rotary", "K41", "*", "**", "#DIV/0!"})
    CHECK(predicted(cell) == predicted(""));
  CHECK(predicted("about 12") == predicted("12*"));
  CHECK(predicted("12*") == predicted("12"));
  check_refused(Failure::file, {"\"piston\" is not a number"}, [&] { predicted("piston"); });
  check_refused(Failure::file, {"\"one\" is not a number"}, [] {
    std::ignore = predict_for(model_for(clean_table()), "size,count,colour\none,two,red\n");
  });
}

TEST_CASE_FIXTURE(Scratch, "a column of too many different words takes any word for a gap") {
  const auto table = made_up("x,y", 1'500, 1, [](Random& random, std::size_t row) {
    const std::string word{'w', static_cast<char>('a' + row / 10 % 26),
                           static_cast<char>('a' + row / 260)};
    return fmt::format("{},{}", row % 10 == 0 ? word : fmt::format("{:.3f}", random.uniform()),
                       random.below(2));
  });
  const Model model = model_for(table.text());
  CHECK(model.data().preprocessing.features.at(0).notation.gap_words.size() == 1);
  CHECK(predict_for(model, "x,z\nnew,1\n").text == predict_for(model, "x,z\n,1\n").text);
  check_refused(Failure::file, {"1O.5"},
                [&] { std::ignore = predict_for(model, "x,z\n1O.5,1\n"); });
}

TEST_CASE_FIXTURE(Scratch, "a target's stray word and a footer's label stay errors") {
  const std::string table = table_of_targets(
      [](std::size_t row) { return row == 7 ? "oops" : fmt::format("{}.5", row); });
  check_refused(Failure::file, {"\"y\"", "\"oops\" (line 9)"},
                [&] { std::ignore = plan_for(table); });
  check_refused(Failure::file, {"\"Mean\"", "data.skip_footer"},
                [] { std::ignore = plan_for(clean_table() + "Mean,7.5,red,no\n"); });
}

TEST_CASE_FIXTURE(Scratch, "a second header is no data, wherever it stands") {
  const Words lines = lines_of(clean_table());
  const Tensors clean = model_for(clean_table()).tensors();
  for (const std::string header : {"size,count,colour,y", "Size (m),How many,Paint,Sold"}) {
    for (const std::size_t after : {1, 12, 24}) {
      const std::string table =
          replaced(clean_table(), lines[after] + '\n', lines[after] + '\n' + header + '\n');
      CAPTURE(table);
      const Planned plan = plan_for(table);
      CHECK(plan.targets().classes == Words{"no", "yes"});
      check_mentions(plan.notices, {fmt::format("line {} has names", after + 2)});
      CHECK((model_for(table).tensors() == clean));
    }
  }
  CHECK(plan_for(replaced(clean_table(), "y\n", "y\nOpen answer,Response,Response,Reply\n"),
                 {"data.ignore=count"})
            .targets()
            .classes == Words{"no", "yes"});
  // With a label, a row of words is a row of gaps.
  CHECK(plan_for(replaced(clean_table(), "y\n", "y\n1,1,red,no\nunsure,lost,red,no\n"))
            .rows.train.size() == 26);
}

TEST_CASE_FIXTURE(Scratch, "a column of two forms is read as both, or as categories") {
  const auto kind_of = [](const Words& cells) {
    return plan_for(table_with(cells)).feature("x").kind;
  };
  CHECK(kind_of({"B6", "Wistar", "129", "310552", "2207"}) == ColumnKind::category);
  CHECK(kind_of({"wild", "4417", "90213", "310552"}) == ColumnKind::category);
  CHECK(kind_of({"control", "10", "100", "1000"}) == ColumnKind::number);
  CHECK(kind_of({"1", "2", "3", "4", "5", "refused"}) == ColumnKind::number);
  CHECK(kind_of({"2024-01-05", "2024-02-07", "2024-03-09", "2024-04-11", "5 Jan", "7 Feb",
                 "9 Mar"}) == ColumnKind::category);
  CHECK(first_values({"0.5Kg (1.1 lb)", "1Kg (2.2 lb)", "2Kg", "3Kg", "4Kg", "5Kg", "6Kg", "7Kg",
                      "8Kg", "9Kg", "10Kg"},
                     2) == std::vector<float>{0.5, 1});
  const auto first_input = [](const Words& cells) {
    return first_values(before_measurements(cells), 1);
  };
  CHECK(first_input({"34 perch", "5 acres", "120 sq. yards"}) == first_input({"", "", ""}));
  CHECK(kind_of({"150", "162", "171", "180", "5'4", "5'10", "6'1"}) == ColumnKind::category);
  Words some_with_units;
  for (int i = 0; i < 12; ++i) some_with_units.push_back(fmt::format("{}.5 kg", i));
  CHECK(first_values(before_measurements(some_with_units), 2) == std::vector<float>{0.5, 1.5});
}

// The column's range of dates, or its kind if it has none.
std::string dates_in(const Words& cells, const std::string& name = "x") {
  const auto table =
      made_up(name + ";z;y", 3 * cells.size(), 1, [&](Random& random, std::size_t row) {
        return fmt::format("{};{};{}", cells[row % cells.size()], random.below(5), row % 2);
      });
  const Feature x = plan_for(table.text(), {"data.split=random"}).feature(name);
  return x.kind == ColumnKind::date ? date_text(x.lowest) + " to " + date_text(x.highest)
                                    : column_kind_names(x.kind);
}

TEST_CASE_FIXTURE(Scratch, "months, early years and counts of time are dates") {
  CHECK(dates_in({"Nov-49", "Dec-68", "Jan-69", "Feb-05"}) == "1949-11-01 to 2005-02-01");
  CHECK(dates_in({"Nov-11", "Dec-11", "Jan-12", "Feb-12"}) == "2011-11-01 to 2012-02-01");
  CHECK(dates_in({"Jan-30", "Jan-31", "Feb-01", "Mar-02"}) == "category");
  CHECK(dates_in({"1659-01", "1799-12", "1800-01", "Mar 1264"}) == "1264-03-01 to 1800-01-01");
  CHECK(dates_in({"1001-01", "1001-02", "1002-01", "1003-04"}) == "category");

  const Words serials{"45292", "45300", "45351", "45657"};
  CHECK(dates_in(serials, "OrderDate") == "2024-01-01 to 2024-12-31");
  CHECK(dates_in({"45292", "45300", "13/02/2024", "01/03/2024"}, "date") ==
        "2024-01-01 to 2024-03-01");
  CHECK(dates_in(serials, "candidate") == "number");
  CHECK(dates_in(serials, "paid_at") == "2024-01-01 to 2024-12-31");
  CHECK(dates_in(serials, "day") == "2024-01-01 to 2024-12-31");
  for (const std::string name : {"time", "sales_to_date", "day_visitors"})
    CHECK(dates_in(serials, name) == "number");
  CHECK(dates_in({"1704067200", "1710000000", "1735689599"}, "created_at") ==
        "2024-01-01 to 2024-12-31");
  CHECK(dates_in({"1704067200000", "1735689599000"}, "timestamp") == "2024-01-01 to 2024-12-31");
  CHECK(dates_in({"1704067200", "1710000000", "1735689599"}, "revenue") == "number");
  CHECK(dates_in({"7:42:12", "8:13:00", "9:10:30"}, "pace") == "number");
}

TEST_CASE_FIXTURE(Scratch, "even steps settle the order of a day and a month") {
  const auto firsts = [](const std::string& format, int months) {
    Words cells;
    for (int i = 0; i < months; ++i)
      cells.push_back(fmt::format(fmt::runtime(format), 1 + i % 12, 2010 + i / 12));
    return dates_in(cells);
  };
  CHECK(firsts("01/{:02}/{}", 30) == "2010-01-01 to 2012-06-01");
  CHECK(firsts("{}/1/{}", 30) == "2010-01-01 to 2012-06-01");
  // Twelve days are as even as twelve months.
  check_refused(Failure::file, {"its day or its month first"}, [&] { firsts("01/{:02}/{}", 12); });
}

TEST_CASE_FIXTURE(Scratch,
                  "a time alone is a gap among days, and a day gives its time among times") {
  Words days{"2024-01-05", "2024-02-07", "2024-03-09", "2024-04-11", "15:20"};
  CHECK(dates_in(days) == "2024-01-05 to 2024-04-11");
  const Model model = model_for(table_with(days));
  CHECK(predict_for(model, "x;z\n16:45;1\n").text == predict_for(model, "x;z\n;1\n").text);
  days.back() = "2019";
  CHECK(dates_in(days) == "2019-01-01 to 2024-04-11");
  days.back() = "2024-02-30";
  check_refused(Failure::file, {"\"2024-02-30\""}, [&] { dates_in(days); });
  CHECK(dates_in({"10:30", "11:15", "12:00", "01:10 22 Mar", "2024-03-22 23:50", "9.12"}) ==
        "01:10 to 23:50");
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
