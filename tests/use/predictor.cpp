#include "vnet/use/predictor.hpp"

#include <array>

#include "support/allocations.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

std::vector<double> first_row(const Model& model, const std::string& file) {
  write_file("row.csv", file);
  const Array predicted = model.predict_file("row.csv");
  return {&predicted(0, 0), &predicted(0, 0) + predicted.shape(1)};
}

TEST_CASE_FIXTURE(Scratch, "named values give what a file with those cells gives") {
  const Model model =
      model_for(clean_table() + "-999,1,,no\n", {"ensemble=2", "data.missing=-999"});
  const Predictor predictor(model);
  const auto values = [&](const Predictor::Row& row) { return predictor.predict(row).values; };
  CHECK(values({{"size", 2.5}, {"COUNT", "7"}, {"colour", " Red"}, {"extra", 1}}) ==
        first_row(model, "size,count,colour\n2.5,7,red\n"));
  CHECK(values({{"size", -999}, {"count", NAN}, {"colour", ""}}) ==
        first_row(model, "size,count,colour\n-999,,\n"));
  CHECK(values({{"size", 1}, {"count", 0}, {"colour", "pink"}}) ==
        first_row(model, "size,count,colour\n1,0,pink\n"));

  check_refused(Failure::usage, {"no column \"count\""},
                [&] { values({{"size", 1}, {"colour", "red"}}); });
  check_refused(Failure::usage, {"\"12kg\"", "\"size\"", "a number"},
                [&] { values({{"size", "12kg"}, {"count", 1}, {"colour", "red"}}); });
  check_refused(Failure::usage, {"no column \"color\"", "colour"},
                [&] { std::ignore = predictor.code("color", "red"); });
  check_refused(Failure::usage, {"UTF-8"},
                [&] { std::ignore = predictor.code("colour", "r\xe9"); });
}

TEST_CASE_FIXTURE(Scratch, "a date is read unless its order is in doubt") {
  const Predictor predictor(model_for(table_with({"2024-01-31", "2023-06-01", "2022-02-02"})));
  CHECK(predictor.code("x", "1970-01-03") == 2);
  CHECK(predictor.code("x", "31/01/1970") == 30);
  check_refused(Failure::usage, {"one certain date"},
                [&] { std::ignore = predictor.code("x", "01/02/1970"); });
  check_refused(Failure::usage, {"not a date"}, [&] { std::ignore = predictor.code("x", "soon"); });
}

TEST_CASE_FIXTURE(Scratch, "a span of numbers is scored without allocating") {
  const Predictor predictor(model_for(clean_table(), {"ensemble=2"}));
  REQUIRE(predictor.columns() == Words{"size", "count", "colour"});
  std::array numbers{2.5, 7.0, predictor.code("colour", "red")};
  std::vector<double> values(predictor.outputs());
  const std::size_t before = allocations();
  const std::string_view label = predictor.predict(numbers, values);
  const std::size_t after = allocations();
  CHECK(after == before);
  CHECK(label == (values[1] >= 0.5 ? "yes" : "no"));
  CHECK(values == predictor.predict({{"size", 2.5}, {"count", 7}, {"colour", "red"}}).values);

  check_refused(Failure::usage, {"2 numbers", "takes 3"},
                [&] { predictor.predict(std::span(numbers).first(2), values); });
  numbers[2] = 3;
  check_refused(Failure::usage, {"a category's code"}, [&] { predictor.predict(numbers, values); });
  numbers[0] = HUGE_VAL;
  check_refused(Failure::usage, {"not finite"}, [&] { predictor.predict(numbers, values); });
}

}  // namespace
}  // namespace vnet::test
