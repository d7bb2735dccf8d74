// How a row is read must not depend on the rows beside it.

#include <fmt/format.h>

#include <tuple>

#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

std::string first_answer(const Model& model, const std::string& rows) {
  return lines_of(predict_for(model, "x;z\n" + rows).text).at(1);
}

TEST_CASE_FIXTURE(Scratch, "on a pipe, a line gets the same answer alone and beside any others") {
  const Words amounts{"12.345", "\"12.345\"", "\"2,5\"", "\"1,234\"", "\"7.5\"",
                      "\"5%\"", "\"<3\"",     "\"ND\"",  "null",      "\"€4\""};
  const Words days{"01/11/2023", "01/13/2023", "13/01/2023",
                   "2023-05-06", "-",          "2023-05-06T10:00Z"};
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    model_for(made_up("amount;day;y", 60, seed,
                      [&](Random& random, std::size_t row) {
                        const std::size_t day = 1 + row % 28;
                        const std::size_t month = 1 + row % 12;
                        return fmt::format("{}{}5;{:02}/{:02}/2023;{}.5", random.below(40),
                                           seed % 2 == 0 ? '.' : ',', seed < 2 ? day : month,
                                           seed < 2 ? month : day, row % 9);
                      })
                  .text())
        .save("m");
    const MadeUp lines = made_up("", 14, seed, [&](Random& random, std::size_t) {
      const std::string& amount = amounts[random.below(10)];
      return fmt::format(R"({{"amount": {}, "day": "{}"}})", amount, days[random.below(6)]);
    });
    write_file("new.jsonl", join(lines.rows, "\n") + '\n');
    // An error has the number of its line.
    const std::string predict =
        "vnet predict --weights m --data - --format jsonl --keep-going | sed 's/line [0-9]*//'";
    const Words together = lines_of(succeed("cat new.jsonl | " + predict).out);
    CHECK(together.size() == lines.rows.size());
    CHECK(together == lines_of(succeed("while read -r line; do echo \"$line\" | " + predict +
                                       "; done < new.jsonl")
                                   .out));
  }
}

TEST_CASE_FIXTURE(Scratch,
                  "a cell that rules out training's reading is an error that names the option") {
  for (const auto& [cells, odd, option] :
       {std::tuple<Words, std::string, std::string>{{"1.5", "2.5"}, "2,5", "data.decimal"},
        {{"1,5", "2,5"}, "2.5", "data.decimal"},
        {{"25/01/2023", "03/02/2023"}, "01/13/2023", "data.date_format"}}) {
    const Model model = model_for(table_with(cells));
    model.save("m");
    check_fails(3, fmt::format("printf 'x;z\\n{};1\\n' | vnet predict --weights m --data -", odd),
                {"line 2", option});
    const Predictor::Row row{{"x", odd}, {"z", 1}};
    check_refused(Failure::usage, {odd, option},
                  [&] { std::ignore = Predictor(model).predict(row); });
    const std::string mixed = cells.front() + ";1\n" + odd + ";1\n";
    check_refused(Failure::file, {"line 3", option}, [&] { first_answer(model, mixed); });
  }
}

TEST_CASE_FIXTURE(Scratch,
                  "a file that is written another way throughout is read so from its first row") {
  const Model numbers = model_for(table_with({"1.200,5", "900.500", "3,25"}));
  CHECK(first_answer(numbers, "900.500;1\n") == first_answer(numbers, "900500;1\n"));
  CHECK(first_answer(numbers, "900.500;1\n2.5;1\n") == first_answer(numbers, "900,5;1\n"));

  // Only the last row tells, and it is several blocks down.
  const Model days = model_for(table_with({"25/01/2023", "03/02/2023", "07/11/2023"}));
  std::string rows;
  while (rows.size() < std::size_t{1} << 20) rows += "01/11/2023;" + std::string(200, ' ') + "1\n";
  CHECK(first_answer(days, rows) == first_answer(days, "2023-11-01;1\n"));
  CHECK(first_answer(days, rows + "01/13/2023;1\n") == first_answer(days, "2023-01-11;1\n"));
}

TEST_CASE_FIXTURE(Scratch, "times with a zone and times without one do not meet") {
  const Words zoned{"2023-01-05 10:00-05:00", "2023-07-05 18:30-04:00"};
  const Model with_zones = model_for(table_with(zoned));
  CHECK(first_answer(with_zones, "2023-01-05T15:00Z;1\n") ==
        first_answer(with_zones, zoned[0] + ";1\n"));
  check_refused(Failure::file, {"line 2", "no time zone"},
                [&] { first_answer(with_zones, "2023-01-05 10:00;1\n"); });
  check_refused(Failure::usage, {"with a zone"}, [&] {
    std::ignore = Predictor(with_zones).predict({{"x", "2023-01-05 10:00"}, {"z", 1}});
  });
  const Model without = model_for(table_with({"2023-01-05 10:00", "2023-07-05 18:30"}));
  check_refused(Failure::file, {"has a time zone"},
                [&] { first_answer(without, zoned[0] + ";1\n"); });
  check_refused(Failure::file, {"line 3", "no time zone"},
                [&] { std::ignore = plan_for(table_with({zoned[0], "2023-07-05 18:30"})); });
}

TEST_CASE_FIXTURE(Scratch, "a bound or a word for a gap reaches the network on every way") {
  const Words cells{"<0.3", "0.3", "2.5", "ND", "", "4"};
  const Model model = model_for(table_with(cells));
  const Predictor predictor(model);
  std::set<std::string> answers;
  for (const std::string& cell : cells) {
    CAPTURE(cell);
    const std::string answer = first_answer(model, cell + ";1\n");
    answers.insert(answer);
    const Predictor::Row row{{"x", cell}, {"z", 1}};
    std::vector<double> values(2);
    predictor.predict(std::array{predictor.code("x", cell), 1.0}, values);
    CHECK(values == predictor.predict(row).values);
    CHECK(static_cast<float>(values[1]) == std::stof(answer.substr(answer.rfind(',') + 1)));
    CHECK(predictor.explain(row).output ==
          doctest::Approx(std::log(values[1] / values[0])).epsilon(1e-4));
  }
  CHECK(answers.size() == cells.size());
  model.save("m");
  succeed("vnet drift --weights m --data data.csv --strict");
}

}  // namespace
}  // namespace vnet::test
