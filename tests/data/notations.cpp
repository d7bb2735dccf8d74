#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "vnet/core/error.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/file/safetensors.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/scratch.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// A column `x` of 30 cells, each made from its row's number.
std::string column_of(const std::function<std::string(int)>& cell) {
  Words cells;
  for (int i = 0; i < 30; ++i) cells.push_back(cell(i * 7 % 30));
  return table_with(cells);
}

Feature x_of(const std::string& table, const Words& assignments = {}) {
  const Planned plan = plan_for(table, assignments);
  CHECK(plan.warnings.empty());
  return plan.feature("x");
}

TEST_CASE_FIXTURE(Scratch, "numbers with one unit or currency throughout are numbers") {
  for (const char* form : {"{}.5 bhp", "{}.5kg", "{},5 m2", "{}.5 °C", "US${}.50", "R$ {},50",
                           "CHF {}.5", "{}.50 EUR"}) {
    CAPTURE(form);
    const Feature x =
        x_of(column_of([&](int i) { return fmt::format(fmt::runtime(form), i + 1); }));
    CHECK((x.kind == ColumnKind::number && x.lowest == 1.5 && x.highest == 30.5));
  }
  CHECK(x_of(table_with({"-US$5", "US$-4", "(US$7)", "US$1,200.5"})).lowest == -7);
  for (const Words& codes :
       {Words{"A1", "A2", "A3"}, Words{"36 months", "60 months"}, Words{"1st", "2nd", "3rd"}})
    CHECK(x_of(table_with(codes)).kind == ColumnKind::category);

  const Model model = model_for(column_of([](int i) { return fmt::format("{} bhp", i * i); }));
  CHECK(predict_for(model, "x;z\n7 bhp;1\n").text == predict_for(model, "x;z\n7;1\n").text);
  check_refused(Failure::file, {"7 kW", "not a number"},
                [&] { std::ignore = predict_for(model, "x;z\n7 kW;1\n"); });
}

TEST_CASE("dates and times are read as spreadsheets and logs write them") {
  constexpr double day = 19'297;  // 2022-11-01
  for (const auto& [text, days] :
       std::map<std::string, double>{{"2022-11", day},
                                     {"Nov 2022", day},
                                     {"11/2022", day},
                                     {"Tuesday, November 1st, 2022", day},
                                     {"Tue, 01 Nov 2022 06:00:00 GMT", day + 0.25},
                                     {"Tue Nov 1 06:00:00 2022", day + 0.25},
                                     {"01/Nov/2022:07:00:00 +0100", day + 0.25},
                                     {"20221101T060000", day + 0.25},
                                     {"20221101T070000+0100", day + 0.25},
                                     {"2022Q4", day - 31},
                                     {"Q4 2022", day - 31},
                                     {"2022-W44", day - 1},
                                     {"2022年11月1日", day},
                                     {"06:00", 0.25},
                                     {"6:00:00 PM", 0.75}}) {
    CAPTURE(text);
    CHECK(read_any_date(text).value_or(DateReadings{}).front() == days);
  }
  for (const char* text : {"10-12", "3/4", "2022-13", "25:30", "Monday", "May 5", "1.2.10"})
    CHECK_FALSE(read_any_date(text));
}

TEST_CASE_FIXTURE(Scratch, "seasons are no months") {
  CHECK(x_of(table_with({"2010-11", "2011-12", "2012-13"})).kind == ColumnKind::category);
}

TEST_CASE_FIXTURE(Scratch, "a year and a month are a date, unless the column is listed as text") {
  const std::string table = column_of([](int i) { return fmt::format("2022-{:02}", i % 3 + 1); });
  CHECK(x_of(table).kind == ColumnKind::date);
  CHECK(x_of(table, {"data.categorical=x"}).kind == ColumnKind::category);
}

TEST_CASE_FIXTURE(Scratch, "thousands marks are told from decimal marks, or asked about") {
  CHECK(x_of("x,y\n\"6,718\",a\n776,b\n\"12,001\",a\n").highest == 12'001);
  for (const char* separator : {";", "\t", ","}) {
    const std::string table = replaced(table_with({"12.345", "991", "1.200"}), ";", separator);
    check_refused(Failure::file, {"line 2", "between thousands", "data.decimal"},
                  [&] { x_of(table); });
    CHECK(x_of(table, {"data.decimal=,"}).highest == 12'345);
  }
  CHECK(x_of(table_with({"1,5", "-200,0", "2,5"}), {"data.missing=[-200]"}).lowest == 1.5);
}

TEST_CASE_FIXTURE(
    Scratch,
    "labels come back as they were spelled, and values are found however they are written") {
  const auto classes = [](const Words& labels, const Words& assignments) {
    return model_for(made_up("x,y", 24, 1,
                             [&](Random&, std::size_t row) {
                               return fmt::format("{}.5,{}", row, labels[row % labels.size()]);
                             })
                         .text(),
                     assignments)
        .classes();
  };
  for (const Words& labels :
       {Words{"1E3", "7E10"}, Words{"1234567890123456788", "1234567890123456789"}})
    CHECK(classes(labels, {}) == labels);
  for (const char* setting : {"data.task=classification", "data.categorical=y"})
    CHECK(classes({"3.1", "3.10"}, {setting}) == Words{"3.1", "3.10"});
  CHECK(classes({"1", "1.0", "2"}, {"data.categorical=y"}) == Words{"1", "2"});
  CHECK(plan_for("x,y\n1,Yes\n2,no\n").targets().positive_class() == 0);

  for (const auto& [trained, given] : {std::pair<Words, std::string>({"True", "False"}, "1"),
                                       {{"1", "0"}, "TRUE"},
                                       {{"00501", "00502"}, "501"},
                                       {{"2.50", "a", "b"}, "2.5"}}) {
    const Model model = model_for(table_with(trained));
    const Predicted predicted = predict_for(model, "x;z\n" + given + ";1\n");
    CHECK(predicted.text == predict_for(model, "x;z\n" + trained.front() + ";1\n").text);
    CHECK(predicted.warnings.empty());
  }
}

TEST_CASE_FIXTURE(Scratch,
                  "a row gets the same prediction alone, in a block and through Predictor") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const bool is_european = seed % 2 == 0;
    const MadeUp table =
        made_up("amount;day;power;share;kind;y", 40, seed, [&](Random& random, std::size_t row) {
          const auto draw = [&](std::uint32_t count) { return random.below(count) + 1; };
          const std::array<std::uint32_t, 7> drawn{
              draw(999), draw(999), draw(row == 0 ? 1 : 12) + (row == 0 ? 20 : 0),
              draw(12),  draw(200), draw(99),
              draw(3)};
          const auto [thousands, rest, day, month, power, share, kind] = drawn;
          return fmt::format(
              "{}{}{:03}{};{};{} bhp;{}%;{};{}", thousands, is_european ? '.' : ',', rest,
              row % 8 > 0   ? ""
              : is_european ? ",5"
                            : ".5",
              seed < 2 ? fmt::format("{:02}.{:02}.2021", day, month)
                       : fmt::format("{}/{}/2021", month, day),
              power, share, std::array{"New York", "new york", "007", "NA"}.at(kind), thousands);
        });
    const Model model = Model(decode_model(decode_safetensors(model_bytes_for(table.text()))));
    const Predictor predictor(model);
    const Words together = lines_of(predict_for(model, table.text()).text);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      CAPTURE(table.rows[row]);
      CHECK(
          lines_of(predict_for(model, table.header + '\n' + table.rows[row] + '\n').text).back() ==
          together[row + 1]);
      const Words cells = lines_of(replaced(table.rows[row], ";", "\n"));
      const auto values = predictor
                              .predict({{"amount", cells[0]},
                                        {"day", cells[1]},
                                        {"power", cells[2]},
                                        {"share", cells[3]},
                                        {"kind", cells[4]}})
                              .values;
      CHECK(static_cast<float>(values.front()) == std::stof(together[row + 1]));
    }
  }
}

TEST_CASE_FIXTURE(Scratch, "numbers in a header are names where the user or the model names them") {
  const auto rows = [](Random& random, std::size_t row) {
    const double a = random.normal();
    return fmt::format("{},{:.2f},{:.2f},{}.5", row % 2 == 0 ? "p" : "q", a, a * a, row % 7);
  };
  CHECK(plan_for(made_up("group,1,2,3", 20, 1, rows).text(), {"data.target=3"}).feature_names() ==
        Words{"group", "1", "2"});
  CHECK(plan_for(made_up("group,2019,2020,2022", 20, 1, rows).text(), {"data.target=2022"})
            .rows.train.size() == 20);
  const Model model = model_for(made_up("y,450,550,650", 20, 1, rows).text());
  CHECK(predict_for(model, "650,550,450\n3,2,1\n").text ==
        predict_for(model, "y,450,550,650\n,1,2,3\n").text);
}

TEST_CASE_FIXTURE(Scratch, "every row of a file gets a prediction, from its own columns") {
  const Model model = model_for(made_up("t,T,spare,y", 20, 1, [](Random&, std::size_t row) {
                                  return fmt::format("{},{},,{}", row % 3, row % 5, row % 2);
                                }).text());
  CHECK(lines_of(predict_for(model, "t,T,spare\n,,\n1,1,some text\n,,\n").text).size() == 4);
  check_refused(Failure::file, {"no column \"t\""},
                [&] { std::ignore = predict_for(model, "T,spare\n1,\n"); });
  check_refused(Failure::usage, {"no column \"t\""},
                [&] { std::ignore = Predictor(model).predict({{"T", 1}, {"spare", 1}}); });
}

TEST_CASE_FIXTURE(Scratch, "no byte of a packed or a converted file is lost") {
  const std::string start = gzipped("x,y\n1,a\n2,b\n");
  CHECK(plan_for(start + std::string(9, '\0') + gzipped("3,a\n") + std::string(3, '\0'))
            .rows.train.size() == 3);
  check_refused(Failure::file, {"not gzip"}, [&] { std::ignore = plan_for(start + "3,a\n"); });
  check_refused(Failure::file, {"damaged"},
                [&] { std::ignore = plan_for(start + "\x1f\x8cxxxxxxxxxxxxxxxx"); });
  CHECK(model_for("x,y\n1,a\n2,\xe0\xe1", {"data.encoding=windows-1255"}).classes() ==
        Words{"a", "אב"});
}

}  // namespace

}  // namespace vnet::test
