#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

struct WithLargeModel : Scratch {
  WithLargeModel() {
    made_up("a,b,shop,day,y", 800, 1, [](Random& random, std::size_t row) {
      const double a = random.normal();
      const double b = random.normal();
      const double score = a * b + static_cast<double>(row % 15) / 7 - 1 + 0.1 * random.normal();
      return fmt::format("{:.3f},{},s{},2024-0{}-11,{}", a,
                         row % 20 == 0 ? "" : fmt::format("{:.3f}", b), row % 15,
                         1 + random.below(9), score > 0 ? "yes" : "no");
    }).save("data.csv");
    // With statistics, its inputs differ from those of the small model.
    succeed(
        "vnet train --set 'data.statistics=[\"shop\"]' --data data.csv --target y --seed 1 --fast "
        "--output m --set data.test=0.25 "
        "--set data.split=random --set threshold=0.4");
  }

  const std::string shrink = "vnet shrink --weights m --data data.csv --output small ";
};

constexpr const char* float_program = R"(
#include <stdio.h>
#include "small.h"
int main(void) {
  const float numbers[][3] = {{0.5f, -1, 19800}, {-0.25f, NAN, 19900}, {9, 0.125f, NAN}};
  const char *const shops[] = {"s3", "S14", "unseen"};
  for (int row = 0; row < 3; ++row) {
    float outputs[SMALL_OUTPUTS];
    small_predict(numbers[row], shops + row, outputs);
    printf("%.9g %.9g\n", (double)outputs[0], (double)outputs[1]);
  }
  printf("%d\n", SMALL_FLASH_FOR_PARAMETERS);
  return 0;
})";

TEST_CASE_FIXTURE(WithLargeModel,
                  "a shrunk model fits its size, loses little, and is what its export computes") {
  write_file("new.csv",
             "a,b,shop,day\n0.5,-1,s3,2024-03-18\n-0.25,,S14,2024-06-26\n9,0.125,unseen,\n");
  write_file("main.c", float_program);
  for (const auto& [precision, size] : {std::pair("int8", 2'000), {"float", 5'000}}) {
    CAPTURE(precision);
    const auto result =
        succeed(fmt::format("{} --size {} --precision {} --json", shrink, size, precision)).json();
    CHECK((result["bytes"] <= size && result["bytes"] > 0.85 * size));
    CHECK(result["test_rows"].get<double>() == doctest::Approx(200).epsilon(0.05));
    CHECK(result["rows"].get<int>() + result["test_rows"].get<int>() == 800);
    CHECK(result["metrics"]["auc"].get<double>() >
          result["original_metrics"]["auc"].get<double>() - 0.02);
    const Model small = Model::load("small");
    CHECK(small.data().threshold == 0.4);

    succeed(fmt::format(
        "vnet export --weights small --output small.h --precision {} && ! grep -w double small.h",
        precision));
    std::istringstream printed(succeed("cc -std=c99 -Wall -Wextra -Wpedantic -Wconversion "
                                       "-Wdouble-promotion -Wshadow -Werror main.c -lm && ./a.out")
                                   .out);
    double value = NAN;
    for (const float expected : small.predict_file("new.csv")) {
      printed >> value;
      CHECK(value == doctest::Approx(expected).epsilon(2e-5));
    }
    printed >> value;
    CHECK(value == result["bytes"]);
  }
}

TEST_CASE_FIXTURE(WithLargeModel,
                  "shrink names the smallest size, repeats its bytes, and keeps to its gates") {
  const Finished refused = shell(shrink + "--size 100");
  REQUIRE(refused.code == 2);
  const int smallest = std::stoi(refused.err.substr(refused.err.rfind(' ')));
  check_fails(2, fmt::format("{} --size {}", shrink, smallest - 1), {"smallest"});
  succeed(fmt::format("{} --size {} --threads 1", shrink, smallest));
  const std::string bytes = contents("small");
  CHECK(shell(fmt::format("{} --size {} --threads 2 --require 'auc>1'", shrink, smallest)).code ==
        1);
  CHECK((contents("small.rejected") == bytes));
  check_fails(2, "vnet shrink --weights m --data data.csv --size 1K --output m", {"--output"});

  const std::string unlabelled =
      fmt::format("cut -d, -f1-4 data.csv >x.csv && {} --size {} --data x.csv ", shrink, smallest);
  check_mentions(succeed(unlabelled).out, {"what shrinking loses is not known"});
  check_fails(2, unlabelled + "--require 'auc>0.5'", {"--require", "data.test"});
}

TEST_CASE_FIXTURE(WithLargeModel, "shrink reads its rows once, and empty rows move none") {
  const auto from_file = succeed(shrink + "--size 600 --json").json();
  const std::string bytes = contents("small");
  // With these rows counted, the student would learn from some of those that score it.
  succeed("sed '10a,,,,\\n,,,,' data.csv >gaps.csv");
  for (const std::string& line :
       {shrink + "--data gaps.csv", "cat data.csv | " + shrink + "--data -"}) {
    CAPTURE(line);
    const auto result = succeed(line + " --size 600 --json").json();
    CHECK(result["rows"] == from_file["rows"]);
    CHECK(result["metrics"] == from_file["metrics"]);
    CHECK((contents("small") == bytes));
  }
}

}  // namespace
}  // namespace vnet::test
