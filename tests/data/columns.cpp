// Cells to typed columns, and columns to features.

#include <fmt/format.h>

#include "vnet/core/random.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/statistics.hpp"

#include "support/tables.hpp"

namespace vnet::test {
namespace {

using Floats = std::vector<float>;

// The unscaled values that the cells become.
Floats numbers_in(const Words& cells, Words assignments = {}) {
  assignments.emplace_back("data.scale=none");
  const Planned plan = plan_for(table_with(cells), assignments);
  REQUIRE(plan.feature("x").kind == ColumnKind::number);
  Floats values = plan.input(0);
  values.resize(cells.size());
  return values;
}

Words numbered(const std::string& format, int count, int first = 0) {
  Words cells;
  for (int i = first; i < first + count; ++i) cells.push_back(fmt::format(fmt::runtime(format), i));
  return cells;
}

TEST_CASE_FIXTURE(Scratch, "numbers are read as people write them") {
  CHECK(numbers_in({"1,5", "-2,25", "3"}) == Floats{1.5F, -2.25F, 3});
  CHECK(numbers_in({"1,200.5", "1,234", "12,34,567"}) == Floats{1200.5F, 1234, 1234567});
  CHECK(numbers_in({"1.200,5", "1.000", "2,125"}) == Floats{1200.5F, 1000, 2.125F});
  CHECK(numbers_in({"1 200", "1\u202f200", "1'200", "12"}) == Floats{1200, 1200, 1200, 12});
  CHECK(numbers_in({"$5", "-$1,200.50", "($3)", "0"}) == Floats{5, -1200.5F, -3, 0});
  CHECK(numbers_in({"12%", "0", "7.5 %"}) == Floats{12, 0, 7.5F});
  CHECK(numbers_in({"+1", ".5", "5.", "1E3", "−2", "0.123456789012"}) ==
        Floats{1, 0.5F, 5, 1000, -2, 0.123456789012F});
  CHECK(numbers_in({"－１７．５", "2"}) == Floats{-17.5F, 2});
  CHECK(numbers_in({"1.234", "5.678"}) == Floats{1.234F, 5.678F});
  CHECK(numbers_in({"1,234"}, {"data.decimal=,"}) == Floats{1.234F});
  CHECK(numbers_in({"1,234"}, {"data.decimal=."}) == Floats{1234});
  // Another column settles the mark.
  CHECK(plan_for(replaced(table_with({"1,234"}), ";2;", ";2,5;"), {"data.scale=none"})
            .input(0)
            .front() == 1.234F);
  CHECK(plan_for(replaced(table_with({"1,234"}), ";2;", ";2.5;"), {"data.scale=none"})
            .input(0)
            .front() == 1234);
  check_refused(Failure::file, {"line 2, column \"x\"", "\"1,234\"", "data.decimal"},
                [] { numbers_in({"1,234", "5"}); });
}

TEST_CASE_FIXTURE(Scratch, "a missing number gets the training median and a flag") {
  const Planned plan = plan_for(
      table_with({"1", "2", "10", "", "NA", "n/a", "#N/A", "<NA>", "nan", "NULL", "\\N", "?"}),
      {"data.scale=none"});
  const Floats values = plan.input(0);
  const Floats flags = plan.input(1);
  CHECK(Floats(values.begin(), values.begin() + 12) == Floats{1, 2, 10, 2, 2, 2, 2, 2, 2, 2, 2, 2});
  CHECK(Floats(flags.begin(), flags.begin() + 12) == Floats{0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1});
  CHECK(numbers_in({"4", "-999.0", "-"}, {R"(data.missing={"x": [-999, "-"]})"}) ==
        Floats{4, 4, 4});
  CHECK(plan_for(table_with({"EU", "NA", "?"})).feature("x").categories == Words{"", "EU"});
  CHECK(plan_for(table_with({"EU", "NA", "?"}), {"data.missing=?"}).feature("x").categories ==
        Words{"", "EU", "NA"});
  check_refused(Failure::usage, {"data.missing", "no column \"w\""},
                [] { numbers_in({"1"}, {"data.missing.w=0"}); });
}

TEST_CASE_FIXTURE(Scratch, "codes are categories, and spellings of one value are merged") {
  CHECK(plan_for(table_with({"02134", "10001", "2134"})).feature("x").categories ==
        Words{"02134", "10001", "2134"});
  CHECK(
      plan_for(table_with({"1", "1.0", "2.50"}), {"data.categorical=x"}).feature("x").categories ==
      Words{"1", "2.50"});
  const Words spellings{"Male", "Male",      "male",       "TRUE", "True",
                        "True", "caf\u00e9", "cafe\u0301", "a",    "A"};
  const Planned merged = plan_for(table_with(spellings));
  CHECK(merged.feature("x").categories == Words{"A", "a", "café", "Male", "True"});
  check_mentions(merged.notices, {"one value", "data.case_sensitive"});
  CHECK(plan_for(table_with(spellings), {"data.case_sensitive=true"})
            .feature("x")
            .categories.size() == 7);

  CHECK(plan_for(table_with({"Oslo", "Oslo", "Ｏｓｌｏ"})).feature("x").categories ==
        Words{"Oslo"});
  check_mentions(plan_for(table_with({">50K", ">50K."})).notices, {"only by a full stop"});

  Words many;
  for (const std::string& rare : numbered("rare{}", 30)) many.insert(many.end(), 2, rare);
  for (const std::string& common : numbered("common{}", 100)) many.insert(many.end(), 3, common);
  const Planned bucketed =
      plan_for(table_with(many), {"layers=[{\"type\": \"Linear\", \"out_features\": 2}]"});
  CHECK(bucketed.feature("x").width() == 101);
  CHECK(bucketed.feature("x").rare.size() == 30);
  CHECK(bucketed.input(100).front() == 1);
}

TEST_CASE_FIXTURE(Scratch, "ids, counters and copies of the target are left out") {
  const std::string counter = table_with(numbered("{}", 24, 100));
  for (const std::string name : {"", "Unnamed: 0", "id", "PassengerId", "user_id"}) {
    CHECK(plan_for(name + counter.substr(1)).feature_names() == Words{"z"});
  }
  const Planned acid = plan_for("acid" + counter.substr(1));
  CHECK(acid.feature_names() == Words{"z"});
  check_mentions(acid.notices, {"\"acid\", which is a counter"});

  const std::string names = table_with(numbered("Person {}", 24));
  check_mentions(plan_for(names).notices, {"left out \"x\"", "data.features"});
  CHECK(plan_for(names, {R"(data.features=["x", "z"])"}).feature_names() == Words{"x", "z"});
  check_mentions(plan_for(table_with({"no", "no", "yes", "yes"})).notices,
                 {"\"x\", which is a copy"});
  CHECK(plan_for(clean_table(), {"data.features=co*", "data.ignore=*our"}).feature_names() ==
        Words{"count"});
  CHECK(plan_for(table_with({"1", "2", "oops"}), {"data.ignore=X"}).feature_names() == Words{"z"});
}

TEST_CASE_FIXTURE(Scratch, "dates become numbers, in any order that the column settles") {
  const auto days = [](const Words& cells, const Words& assignments = {}) {
    const Feature feature = plan_for(table_with(cells), assignments).feature("x");
    REQUIRE(feature.kind == ColumnKind::date);
    return date_text(feature.lowest) + " " + date_text(feature.highest);
  };
  for (const Words& cells :
       std::vector<Words>{{"2024-02-01", "2024-03-15"},
                          {"2024/2/1", "2024/3/15"},
                          {"01/02/2024", "15/03/2024"},
                          {"2/1/2024", "3/15/2024"},
                          {"2/1/24", "3/15/24 4:30 PM"},
                          {"01.02.2024", "15.03.2024", ""},
                          {"1 Feb 2024", "15-Mar-24"},
                          {"February 1, 2024", "Mar 15, 2024"},
                          {"2024-02-02T01:00:00+02:00", "2024-03-15 23:59:59.5Z"}}) {
    CHECK(days(cells) == "2024-02-01 2024-03-15");
  }
  CHECK(days({"01/02/2024"}, {"data.date_format=%m/%d/%Y"}) == "2024-01-02 2024-01-02");
  CHECK(days({"20240201", "20240315"}, {"data.date_format.x=%Y%m%d"}) == "2024-02-01 2024-03-15");
  CHECK(plan_for(table_with({"2024-02-01", "2024-02-03 10:00"})).feature("x").width() == 7);
  CHECK(plan_for(table_with({"1.2.10", "1.3.11"})).feature("x").kind == ColumnKind::category);
  check_refused(Failure::file, {"line 2", "\"01/02/2024\"", "data.date_format"},
                [&] { days({"01/02/2024", "03/04/2024"}); });
  check_refused(Failure::file, {"\"2024-02-30\" (line 4)"},
                [&] { days({"2024-02-01", "2024-02-02", "2024-02-30"}); });
}

TEST_CASE("a cell holds exactly the number that its text is, or else the text") {
  const std::string alphabet = "000123456789..-e:/ \xb0";
  Random random(11);
  Cells cells;
  for (std::size_t row = 0; row < 20'000; ++row) {
    std::string text(random.below(11), ' ');
    for (char& c : text) c = alphabet[random.below(row % 2 == 0 ? 15 : 20)];
    CAPTURE(text);
    cells.push(text);
    const auto number = is_zero_padded(text) || is_long_integer(text) || looks_like_a_code(text)
                            ? std::nullopt
                            : plain_number(text);
    REQUIRE(cells[row].is_text() == !number);
    REQUIRE(
        (number ? cells.number(cells[row]) == *number : cells.texts()[cells[row].index()] == text));
  }
}

TEST_CASE(
    "quantiles of long columns are exact, with ties and with a period that fools the sample") {
  Random random(10);
  for (const int kind : {0, 1, 2}) {
    std::vector<double> values(512 * 20);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] =
          kind == 0 ? random.normal() : static_cast<double>(kind == 1 ? random.below(3) : i % 20);
    }
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    CHECK(quantile(values, 0) == sorted.front());
    CHECK(quantile(values, 1) == sorted.back());
    CHECK(quantile(values, 0.5) ==
          doctest::Approx((sorted[5119] + sorted[5120]) / 2).epsilon(1e-12));
  }
}

TEST_CASE_FIXTURE(Scratch, "scaling is done in double precision, by each method") {
  const auto first_two = [](const Words& cells, const std::string& scale) {
    const Floats values = plan_for(table_with(cells), {"data.scale=" + scale}).input(0);
    return Floats{values[0], values[1]};
  };
  CHECK(first_two({"1700000000.25", "1700000000.75"}, "standard") == Floats{-1, 1});
  CHECK(first_two({"1e-12", "3e-12"}, "standard") == Floats{-1, 1});
  CHECK(first_two({"4", "2", "10"}, "minmax") == Floats{0.25F, 0});
  CHECK(first_two({"1000", "0", "4", "4", "8", "8"}, "robust") == Floats{248.5F, -1.5F});
  CHECK(first_two({"4", "2"}, "8") == Floats{0.5F, 0.25F});
  check_refused(Failure::file, {"too large"}, [&] { first_two({"1e308", "-1e308"}, "standard"); });
}

}  // namespace
}  // namespace vnet::test
