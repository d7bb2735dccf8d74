#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "vnet/core/random.hpp"
#include "vnet/data/table/list_text.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/use/predictor.hpp"

#include "support/process.hpp"

namespace vnet::test {
namespace {

struct Flat {
  std::vector<double> shape;
  Words extras;
  double rent;
};

// The rent follows from the first element and from two of the tags.
std::vector<Flat> made_up_flats() {
  const Words all{"lift", "pool", "gym", "wifi", "sauna", "pets", "desk"};
  Random random(1);
  std::vector<Flat> flats(400);
  for (Flat& flat : flats) {
    for (int i = 0; i < 8; ++i) flat.shape.push_back(std::round(1000 * random.normal()) / 1000);
    RowList order = all_rows(all.size());
    random.shuffle(order);
    order.resize(1 + random.below(4));
    for (const std::uint32_t i : order) flat.extras.push_back(all[i]);
    flat.rent = std::round(50 + 5 * flat.shape[0]) +
                static_cast<double>(20 * std::ranges::count(flat.extras, "pool") -
                                    10 * std::ranges::count(flat.extras, "pets"));
  }
  flats[7].extras.emplace_back("secret");
  return flats;
}

void write_flats(const std::string& file, const std::string& heading,
                 const std::function<std::string(const Flat&)>& line) {
  std::string text = heading;
  for (const Flat& flat : made_up_flats()) text += line(flat) + '\n';
  write_file(file, text);
}

void write_flats_csv() {
  write_flats("flats.csv", "shape,extras,rent\n", [](const Flat& flat) {
    return fmt::format("\"[{}]\",{},{}", fmt::join(flat.shape, ", "), fmt::join(flat.extras, "|"),
                       flat.rent);
  });
}

constexpr const char* train_on_flats =
    "vnet train --target rent --seed 1 --fast --output m --data ";

TEST_CASE("a list is read as JSON, Python, NumPy and PostgreSQL print it") {
  for (const char* text : {"[1.5, -2, 0.003]", "[ 1.5e+00 -2.\n  3.e-03]", "{1.5,-2,0.003}",
                           "1.5;-2;0.003", "1.5 -2 3e-3", R"(["1.5", "-2.0", "3e-3"])"})
    CHECK(numbers_of_list(text) == std::vector{1.5, -2.0, 0.003});
  for (const char* text : {"[1, a]", R"(["1", "2"])", "[[1], [2]]", "1,5;2,5", "[0.1 0.2 ... 0.9]"})
    CHECK_FALSE(numbers_of_list(text));
  for (const char* text : {R"(["a b", "caf\u00e9", null])", "['a b', 'café']", "['a b' 'café']",
                           R"({"a b",café})", "a b | café|"})
    CHECK(items_of_list(text, '|') == Words{"a b", "café"});
  for (const char* text : {R"({"a": 1})", R"([["a"]])", R"(["a])"})
    CHECK_FALSE(items_of_list(text, '|'));
}

TEST_CASE_FIXTURE(Scratch, "vectors and tags are learned from, and are each one column to users") {
  write_flats_csv();
  const auto trained =
      succeed(std::string(train_on_flats) + "flats.csv --json --set data.test=0.25 --report r.html")
          .json();
  CHECK(trained["metrics"]["test_r2"] > 0.9);
  CHECK(contents("m").find("secret") == std::string::npos);
  CHECK(contents("r.html").find("shape_1") == std::string::npos);
  const auto checked = succeed("vnet check --data flats.csv --target rent --json").json();
  CHECK(checked["columns"][0]["kind"] == "vector");
  CHECK(checked["columns"][1]["kind"] == "tags");
  CHECK(checked["features"].size() == 2);
  const Model model = Model::load("m");
  const std::vector<Feature>& parts = model.data().preprocessing.features;
  CHECK(parts[0].input_scaling().scale == parts[7].input_scaling().scale);
  CHECK(parts[0].width() == 1);
  check_mentions(succeed("vnet predict --weights m --data flats.csv").err,
                 {"\"extras\" has 1 row", "\"secret\""});

  const auto heading = [](const std::string& command) {
    return lines_of(succeed("head -3 flats.csv | vnet " + command + " --weights m --data -").out)
        .front();
  };
  CHECK(heading("explain") == "prediction,base,output,effect_shape,effect_extras");
  CHECK(heading("predict --derivatives").ends_with(",d_shape_7,d_shape_8"));
  CHECK(succeed("vnet drift --weights m --data flats.csv --json").json()["columns"].size() == 2);
}

TEST_CASE_FIXTURE(Scratch, "lists give the same from CSV, from JSON and as a Predictor's row") {
  write_flats_csv();
  write_flats("flats.jsonl", "", [](const Flat& flat) {
    return nlohmann::ordered_json{
        {"shape", flat.shape}, {"extras", flat.extras}, {"rent", flat.rent}}
        .dump();
  });
  succeed(std::string(train_on_flats) + "flats.jsonl --epochs 3");
  const std::string predicted = succeed("vnet predict --weights m --data flats.jsonl").out;
  CHECK(succeed("vnet predict --weights m --data flats.csv").out == predicted);
  succeed(std::string(train_on_flats) + "flats.csv --epochs 3");
  CHECK(succeed("cat flats.jsonl | vnet predict --weights m --data -").out == predicted);

  const Flat first = made_up_flats().front();
  const Predictor predictor(Model::load("m"));
  const Predictor::Row row{{"shape", fmt::format("{}", first.shape)},
                           {"extras", fmt::format("NEW|{}", fmt::join(first.extras, "|"))}};
  CHECK(predictor.predict(row).values[0] == doctest::Approx(std::stod(lines_of(predicted)[1])));
  check_refused(Failure::usage, {"\"shape\"", "a list of 8 numbers"},
                [&] { std::ignore = predictor.predict({{"shape", "[1, 2]"}, {"extras", ""}}); });
}

TEST_CASE_FIXTURE(Scratch, "a vector of another length is refused with its line") {
  write_flats_csv();
  write_file("more.csv", contents("flats.csv") + ",,60\n\"[1, 2]\",pool,70\n");
  const Words cause{"line 403", "\"shape\"", "a list of 8 numbers"};
  check_fails(3, std::string(train_on_flats) + "more.csv", cause);
  succeed(std::string("head -402 more.csv | ") + train_on_flats + "- --epochs 1");
  check_fails(3, "vnet predict --weights m --data more.csv", cause);
  CHECK(lines_of(succeed("vnet predict --weights m --data more.csv --bad-cells missing").out)
            .size() == 403);
}

TEST_CASE_FIXTURE(Scratch, "places, whose parts keep their order, are no tags") {
  write_flats("places.csv", "place,rent\n", [](const Flat& flat) {
    return fmt::format("\"{}ville, {}shire{}\",{}", flat.extras.front(), flat.extras.back(),
                       flat.rent > 55 ? ", UK" : "", flat.rent);
  });
  CHECK(succeed("vnet check --data places.csv --target rent --json").json()["columns"][0]["kind"] ==
        "category");
  check_fails(3, "vnet check --data places.csv --target rent --set data.columns.place=vector",
              {"\"place\"", "no lists"});
}

}  // namespace
}  // namespace vnet::test
