// Columns in memory, as the library takes them.

#include <fmt/format.h>

#include <tuple>

#include "vnet/data/table/dates.hpp"
#include "vnet/fit/train_model.hpp"
#include "vnet/model/file/model_file.hpp"

#include "support/tables.hpp"

namespace vnet::test {
namespace {

constexpr std::size_t row_count = 60;

// The same table as columns and as a file.
std::pair<DataColumns, std::string> sales() {
  DataColumn::Numbers price;
  DataColumn::Numbers shop;
  DataColumn::Dates day;
  DataColumn::Texts colour;
  DataColumn::Texts sold;
  std::string file = "price,shop,day,colour,y\n";
  for (std::size_t i = 0; i < row_count; ++i) {
    price.push_back(i % 11 == 0 ? missing_value : static_cast<double>(i * 7 % 23) + 0.25);
    shop.push_back(static_cast<double>(i % 4));
    day.days.push_back(19'000 + static_cast<double>(i * 13 % 50));
    colour.emplace_back(i % 3 == 0 ? "red" : " Blue");
    sold.emplace_back(i * 7 % 23 > 11 ? "yes" : "no");
    file += fmt::format("{},{},{},{},{}\n", price.back(), shop.back(), date_text(day.days.back()),
                        colour.back(), sold.back());
  }
  return {{{"price", price}, {"shop", shop}, {"day", day}, {"colour", colour}, {"y", sold}}, file};
}

TEST_CASE_FIXTURE(Scratch, "columns in memory give the model and the predictions of their file") {
  const auto [columns, file] = sales();
  write_file("data.csv", file);
  const char* const config = R"({"seed": 1, "train": {"epochs": 1},
      "data": {"train": "data.csv", "target": "y", "categorical": "shop"}})";
  const Model from_file = train_model(config);
  const Model from_memory = train_model(columns, config);
  CHECK(from_memory.data().spec.ensemble > 1);
  CHECK((encode_model(from_memory.data()) == encode_model(from_file.data())));
  const DataColumns reordered{columns[3], columns[2], columns[1], columns[0]};
  CHECK(from_file.predict_columns(reordered) == from_file.predict_file("data.csv"));
}

TEST_CASE("columns that are no table are refused, with the place") {
  const auto refused = [](Failure failure, const DataColumn& second, const Words& parts) {
    check_refused(failure, parts, [&] {
      std::ignore =
          train_model({{"y", DataColumn::Numbers{0, 1}}, second}, R"({"data": {"target": "y"}})");
    });
  };
  refused(Failure::usage, {"x", DataColumn::Numbers{1}}, {"\"x\" has 1 row", "the first has 2"});
  refused(Failure::usage, {"y", DataColumn::Numbers{1, 2}}, {"\"y\" has a name that is taken"});
  refused(Failure::usage, {"x", DataColumn::Numbers{1, HUGE_VAL}}, {"infinite in row 2"});
  refused(Failure::usage, {"x", DataColumn::Texts{"\xff", "a"}}, {"not UTF-8 text in row 1"});
  check_refused(Failure::file, {"no rows"}, [] { std::ignore = train_model(DataColumns{}, "{}"); });
}

}  // namespace
}  // namespace vnet::test
