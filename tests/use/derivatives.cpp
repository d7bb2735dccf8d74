#include <fmt/format.h>

#include <cmath>

#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

// Numbers of very different sizes, a category, two amounts and two labels.
MadeUp mixed_rows() {
  return made_up("a,b,kind,y,z,sign,third", 300, 1, [](Random& random, std::size_t row) {
    const double a = random.normal();
    const double b = 500 + 100 * random.normal();
    const double y = std::exp(std::sin(a) + b / 500);
    return fmt::format("{:.4f},{:.2f},k{},{:.4f},{:.2f},{},c{}", a, b, row % 3, y, a * b,
                       y > 3 ? "up" : "down", static_cast<int>(y) % 3);
  });
}

// Returns how many of the slopes differ from central differences, and adds to their `total` size.
int count_disagreements(const Predictor& predictor, const std::string& output, std::size_t index,
                        double& total) {
  int count = 0;
  Random random(2);
  for (int row = 0; row < 25; ++row) {
    const std::array point{random.normal(), 500 + 100 * random.normal()};
    const auto row_at = [&](const std::array<double, 2>& at) {
      return Predictor::Row{{"a", at[0]}, {"b", at[1]}, {"kind", "k1"}};
    };
    const std::vector<double> slopes = predictor.derivatives(row_at(point), output);
    CHECK(std::isnan(slopes.at(2)));
    const double size = 0.05 + std::abs(predictor.predict(row_at(point)).values.at(index));
    for (const auto& [column, unit] : {std::pair<std::size_t, double>(0, 1), {1, 100}}) {
      const auto value_at = [&](double step) {
        std::array moved = point;
        moved.at(column) += step * unit;
        return predictor.predict(row_at(moved)).values.at(index);
      };
      const double difference = (value_at(0.002) - value_at(-0.002)) / 0.004;
      count +=
          std::abs(slopes[column] * unit - difference) > 0.01 * std::abs(difference) + 5e-4 * size
              ? 1
              : 0;
      total += std::abs(difference) / size;
    }
  }
  return count;
}

TEST_CASE_FIXTURE(
    Scratch, "derivatives agree with central differences, for every layer and kind of target") {
  mixed_rows().save("data.csv");
  struct Case {
    std::string layers, flags, output;
    std::size_t index, outputs;
  };
  const std::string first = R"({"type": "Linear", "out_features": 6}, )";
  std::vector<Case> cases;
  for (const std::string layer :
       {R"("ReLU")", R"("LeakyReLU")", R"("ELU")", R"("Tanh")", R"("Sigmoid")", R"("SiLU")",
        R"("GELU")", R"("Sine")", R"("Softmax")", R"("Identity")", R"("Dropout")", R"("BatchNorm")",
        R"("LayerNorm")", R"("Gain")",
        R"({"type": "Residual", "layers": [{"type": "DenseLayer", "n_neurons": 6}, "Tanh"]})"})
    cases.push_back({first + layer, "--target y", "y", 0, 1});
  const std::string embedded =
      R"({"type": "Embedding", "bins": 4, "min_categories": 2}, )" + first + R"("GELU")";
  cases.insert(cases.end(),
               {{embedded, "--target y --set data.scale=soft --set ensemble=2", "y", 0, 1},
                {embedded, "--target y --set data.target_transform=log", "y", 0, 1},
                {embedded, "--target y --set loss=Poisson", "y", 0, 1},
                {embedded, "--target y --target z", "z", 1, 2},
                {embedded, "--target sign --set loss=BinaryCrossEntropy", "down", 0, 1},
                {embedded, "--target third --set ensemble=2", "c2", 2, 3}});
  for (const auto& [layers, flags, output, index, outputs] : cases) {
    CAPTURE(layers);
    CAPTURE(flags);
    succeed(fmt::format(
        R"(vnet train --data data.csv --seed 1 --output m --set 'data.features=["a", "b", "kind"]' --set optimizer=Adam \
        --set optimizer.learning_rate=0.02 --epochs 3 {} --set 'layers=[{}, {{"type": "Linear", "out_features": {}}}]')",
        flags, layers, outputs));
    double total = 0;
    // A kink may lie within a step.
    CHECK(count_disagreements(Predictor(Model::load("m")), output, index, total) <= 2);
    CHECK(total > 1);
  }
}

TEST_CASE_FIXTURE(
    Scratch, "predict names the derivatives and the hidden outputs, and gives the predictor's") {
  mixed_rows().save("data.csv");
  write_file("new.csv", "a,b,kind\n0.5,450,k1\n,450,k1\n");
  const std::string train =
      R"(vnet train --data data.csv --seed 1 --fast --epochs 3 --output m --set 'data.features=["a", "b", "kind"]' )";
  succeed(train + "--target y --target z");
  const auto rows = succeed("vnet predict --weights m --data new.csv --derivatives --hidden --json")
                        .json()["predictions"];
  const Predictor predictor(Model::load("m"));
  const Predictor::Row row{{"a", 0.5}, {"b", 450}, {"kind", "k1"}};
  CHECK(rows[0]["d_z_b"].get<double>() ==
        doctest::Approx(predictor.derivatives(row, "z")[1]).epsilon(1e-5));
  CHECK(rows[1]["d_y_a"].is_null());
  REQUIRE(predictor.hidden(row).size() == 32);
  CHECK(rows[0]["h_32"].get<double>() ==
        doctest::Approx(predictor.hidden(row).back()).epsilon(1e-5));

  succeed(train + "--target third");
  check_fails(2, "vnet predict --weights m --data new.csv --derivatives", {"--class"});
  CHECK(lines_of(succeed("vnet predict --weights m --data new.csv --derivatives --class c1").out)
            .front()
            .ends_with(",d_a,d_b"));
}

TEST_CASE_FIXTURE(Scratch, "explain can give only the reasons of one direction") {
  noisy_line(300, 1).save("data.csv");
  succeed("vnet train --data data.csv --target y --seed 1 --fast --output m");
  write_file("new.csv", "a,b,c,d,e,f\n1.5,-1.5,0,0,0,0\n");
  const std::string explain = "vnet explain --weights m --data new.csv --top 1 --direction ";
  check_mentions(succeed(explain + "up").out, {",a,1.5,"});
  check_mentions(succeed(explain + "down").out, {",b,-1.5,-"});
}

}  // namespace
}  // namespace vnet::test
