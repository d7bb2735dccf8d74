// tests/python/test_exports.py also runs the ONNX files, in ONNX Runtime.

#include <fmt/format.h>

#include <sstream>

#include "vnet/data/table/dates.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"

#include "support/made_up.hpp"
#include "support/networks.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

// Names and values that would end a string or a comment, or start a trigraph.
std::string awkward_table() {
  const Words towns{R"("a ""b""")", "c\\d", "?\?/", "*/ @$", "Ünï", "NA", "e", "E"};
  std::string text = R"("x ""1"" \",label,day,y,v)"
                     "\n";
  for (std::size_t i = 0; i < 80; ++i) {
    text += fmt::format("{},{},2024-0{}-{},{},{}\n",
                        i % 9 == 0 ? "-999" : std::to_string(i * 7 % 23), towns[i % towns.size()],
                        1 + i % 9, 10 + i % 17, i % 3 == 0 ? "\"y\"\"es\"" : "n\\o", 100 + i % 13);
  }
  return text;
}

constexpr const char* rows_to_score = R"("x ""1"" \",label,day
3.5,"a ""b""",1970-01-03
-999,ÜNï,
,unseen,2024-05-13
400,,2024-05-13
)";

constexpr const char* c_program = R"(
#include <stdio.h>
#include "first-model.h"
#include "first-model.h"
#include "2nd.h"
int main(void) {
  const double numbers[][2] = {{3.5, 2}, {-999, NAN}, {NAN, 19856}, {400, 19856}};
  const char *const categories[] = {" a \"b\" ", "ÜNï", "unseen", 0};
  double out[FIRST_MODEL_OUTPUTS], other[MODEL_2ND_OUTPUTS];
  if (strcmp(first_model_number_names[0], "x \"1\" \\") != 0) return 1;
  for (int row = 0; row < 4; ++row) {
    const int label = first_model_predict(numbers[row], categories + row, out);
    if (label != model_2nd_predict(numbers[row], categories + row, other)) return 1;
    if (FIRST_MODEL_OUTPUTS == 2 && label != (out[FIRST_MODEL_OUTPUTS - 1] >= 0.5)) return 1;
    for (int i = 0; i < FIRST_MODEL_OUTPUTS; ++i) printf("%.9g\n", out[i]);
  }
  return 0;
})";

TEST_CASE_FIXTURE(Scratch,
                  "a C header predicts as vnet does, and ONNX's checker accepts the graph") {
  write_file("data.csv", awkward_table());
  write_file("new.csv", rows_to_score);
  write_file("main.c", c_program);
  const std::string every_layer =
      R"(--set 'layers=[{"type": "Embedding", "min_categories": 3}, "Gain", {"type": "Linear", "out_features": 6},
      "BatchNorm", "GELU", {"type": "Residual", "layers": ["LayerNorm", {"type": "Linear", "out_features": 6, "bias": false}, "SiLU"]},
      "ELU", "Dropout", "LeakyReLU", {"type": "DenseLayer", "n_neurons": 5}, "Tanh", "Softmax", "Identity", "ReLU", "Sigmoid",
      {"type": "Linear", "out_features": 1}]' --set optimizer.learning_rate=0.3 )";
  for (const std::string& flags :
       {every_layer + "--target y --ignore v --set ensemble=2 --set data.scale=soft",
        every_layer + "--target v --ignore y --set data.target_transform=log",
        every_layer + R"(--target v --ignore y --set 'data.statistics=["label"]' --set ensemble=2 \
          --set 'members=[{}, {"layers": [{"type": "Embedding", "min_categories": 3, "statistics": false}, {"type": "Linear", "out_features": 1}], "optimizer": "Adam"}]')",
        std::string(
            R"(--target y --ignore v --set 'layers=[{"type": "Linear", "out_features": 2}]')")}) {
    CAPTURE(flags);
    succeed(R"(vnet train --data data.csv --seed 1 --output m --set 'data.missing=[-999, "NA"]' )" +
            flags);
    succeed(
        "for f in first-model.h 2nd.h m.onnx; do vnet export --weights m --output $f || exit; "
        "done");
    std::istringstream printed(succeed("cc -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow "
                                       "-Werror main.c -lm && ./a.out")
                                   .out);
    for (const float expected : Model::load("m").predict_file("new.csv")) {
      double value = NAN;
      printed >> value;
      CHECK(value == doctest::Approx(expected).epsilon(5e-6));
    }
    CHECK(
        succeed(
            R"(/usr/bin/python3 -c 'import onnx; m = onnx.load("m.onnx"); onnx.checker.check_model(m, True)
print(*[i.name for i in m.graph.input], sep="|")')")
            .out == "x \"1\" \\|label|day\n");
  }
}

TEST_CASE_FIXTURE(Scratch, "an export has a series' calendar, its trend and its wider intervals") {
  constexpr double first_day = 18'628;
  made_up("time,x,y", 1'600, 1, [](Random& random, std::size_t row) {
    const double x = random.uniform();
    return fmt::format("{} {}:00,{:.3f},{:.2f}",
                       date_text(first_day + std::floor(static_cast<double>(row) / 2)),
                       row % 2 == 0 ? "06" : "18", x,
                       100 + static_cast<double>(row) / 8 + static_cast<double>(row % 14) + 40 * x +
                           random.normal());
  }).save("data.csv");
  write_file("new.csv",
             "time,x\n2022-02-28 06:00,0.5\n2024-02-29 18:00,2.5\n1969-12-31 06:00,-9\n");
  write_file("main.c", R"(
#include <stdio.h>
#include "m.h"
int main(void) {
  const double numbers[][2] = {{19051.25, 0.5}, {19782.75, 2.5}, {-0.75, -9}};
  for (int row = 0; row < 3; ++row) {
    double out, lower, upper;
    if (m_predict_interval(numbers[row], 0, 0.9, &out, &lower, &upper) != 0) return 1;
    printf("%.9g %.9g %.9g\n", out, lower, upper);
  }
  return 0;
})");
  succeed(
      "vnet train --data data.csv --target y --fast --epochs 4 --seed 1 --horizon 0 --output m && "
      "vnet export "
      "--weights m --output m.h && vnet export --weights m --output m.onnx --interval 0.9");
  const Feature time = Model::load("m").data().preprocessing.features.front();
  REQUIRE(time.get<block::Calendar>().parts.size() == 6);
  REQUIRE(time.get<block::Trend>().slope_above > 0);
  std::istringstream printed(succeed("cc -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow "
                                     "-Werror main.c -lm && ./a.out")
                                 .out);
  const auto expected =
      succeed("vnet predict --weights m --data new.csv --interval 0.9 --json").json();
  for (const auto& row : expected["predictions"]) {
    for (const char* key : {"prediction", "lower", "upper"}) {
      double value = NAN;
      printed >> value;
      CHECK(value == doctest::Approx(row[key].get<double>()).epsilon(1e-4));
    }
  }
  succeed(
      R"(/usr/bin/python3 -c 'import onnx; onnx.checker.check_model(onnx.load("m.onnx"), True)')");
}

TEST_CASE_FIXTURE(Scratch, "an export takes a number's marks as one more text") {
  const Words doses{"1.5", "<0.5", "ND", "2.5", "", ">9", "4"};
  std::string table = "dose,shop,age,y\n";
  for (std::size_t i = 0; i < 140; ++i)
    table += fmt::format("{},s{},{},{}.5\n", doses[i % 7], i % 3, i % 11, i % 7 * 5 % 7);
  write_file("data.csv", table);
  write_file("new.csv", "dose,shop,age\n<0.5,s1,3\n0.5,s1,3\nND,s1,3\n,s1,3\n");
  write_file("main.c", R"(
#include <stdio.h>
#include "m.h"
int main(void) {
  const double doses[] = {0.5, 0.5, NAN, NAN};
  const char *const marks[] = {"<", 0, "ND", ""};
  if (strcmp(m_category_names[1], "dose mark") != 0) return 1;
  for (int row = 0; row < 4; ++row) {
    const double numbers[] = {doses[row], 3};
    const char *const categories[] = {"s1", marks[row]};
    double out;
    int flags[M_NUMBERS + M_CATEGORIES];
    m_predict(numbers, categories, &out);
    if (m_unusual(numbers, categories, flags) != 0) return 1;
    printf("%.9g\n", out);
  }
  return 0;
})");
  succeed(
      "vnet train --data data.csv --target y --seed 1 --fast --output m && "
      "vnet export --weights m --output m.h && vnet export --weights m --output m.onnx");
  std::istringstream printed(
      succeed("cc -std=c99 -Wall -Wextra -Werror main.c -lm && ./a.out").out);
  const Array expected = Model::load("m").predict_file("new.csv");
  CHECK((expected(0, 0) != expected(1, 0) && expected(2, 0) != expected(3, 0)));
  for (const float one : expected) {
    double value = NAN;
    printed >> value;
    CHECK(value == doctest::Approx(one).epsilon(5e-6));
  }
  CHECK(
      succeed(
          R"(/usr/bin/python3 -c 'import onnx; m = onnx.load("m.onnx"); onnx.checker.check_model(m, True)
print(*[i.name for i in m.graph.input], sep="|")')")
          .out == "dose|shop|age|dose mark\n");
}

TEST_CASE_FIXTURE(Scratch, "a model of IDX images takes one tensor") {
  succeed(
      R"(vnet train --config "$SOURCE/configs/mlp.json" --output m --epochs 0 --set require=null)");
  succeed("vnet export --weights m --output m.onnx");
  CHECK(
      succeed(
          R"(/usr/bin/python3 -c 'import onnx; m = onnx.load("m.onnx"); onnx.checker.check_model(m, True)
print([(i.name, i.type.tensor_type.shape.dim[1].dim_value) for i in m.graph.input])')")
          .out == "[('input', 64)]\n");
}

TEST_CASE_FIXTURE(Scratch, "export needs a format that it knows") {
  check_fails(2, "vnet export --weights m --output m.txt", {"which format", ".onnx"});
  check_fails(2, "vnet export --weights m --output m.onnx --name x", {"--name"});
  check_fails(3, "vnet export --weights absent --output m.h", {"absent"});
}

TEST_CASE_FIXTURE(Scratch,
                  "a shrunk model is exported as it was measured, and floats are refused where "
                  "they lose a column") {
  const auto train = [](double offset) {
    made_up("x,y", 100, 1, [&](Random& random, std::size_t) {
      const double x = random.uniform();
      return fmt::format("{:.3f},{:d}", offset + x, x > 0.5);
    }).save("data.csv");
    succeed("vnet train --data data.csv --target y --fast --epochs 1 --output m");
  };
  train(0);
  succeed(
      "vnet shrink --weights m --data data.csv --size 200 --output small && vnet export --weights "
      "small --output s.h");
  check_mentions(contents("s.h"),
                 {"typedef signed char s_weight", "typedef unsigned long s_route"});
  train(5e6);
  check_fails(2, "vnet export --weights m --output m.h --precision float",
              {"\"x\"", "--precision double"});
  check_fails(2, "vnet shrink --weights m --data data.csv --size 2K --output small", {"\"x\""});
  succeed(
      "vnet export --weights m --output m.h && cc -std=c99 -Wall -Wno-unused -Werror -fsyntax-only "
      "-x c m.h");
}

}  // namespace
}  // namespace vnet::test
