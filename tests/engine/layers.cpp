#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numbers>

#include "vnet/data/table/statistics.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/vnet.hpp"

#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

TEST_CASE("a seed gives NumPy's draws") {
  const auto fixture =
      nlohmann::json::parse(contents(source_path("tests/fixtures/parity/default_rng.json")));
  REQUIRE(fixture.size() == 3);
  for (const auto& [seed, expected] : fixture.items()) {
    Random uniform(std::stoull(seed));
    for (const double value : expected["random"]) CHECK(uniform.uniform() == value);
    Random normal(std::stoull(seed));
    double sum = 0;
    for (std::size_t i = 0; i < 1'000'000; ++i) {
      const double value = normal.normal();
      if (i < 4)
        CHECK(value == doctest::Approx(expected["normal"][i].get<double>()).epsilon(1e-13));
      sum += value;
    }
    CHECK(sum ==
          doctest::Approx(expected["normal_sum_of_first_1000000"].get<double>()).epsilon(1e-9));
  }
}

TEST_CASE("each initialiser has its stated spread") {
  const std::vector<std::pair<std::string, double>> fans{
      {R"("init": "auto")", 200},
      {R"("activation": "leaky_relu")", 200},
      {R"("activation": "tanh")", 600},
      {R"("activation": "rleu")", 600},
      {R"("activation": "tanh", "init": "he")", 200},
      {R"("init": "xavier")", 600}};
  for (const auto& [keys, fan] : fans) {
    for (const std::string distribution : {"normal", "uniform"}) {
      const std::string layers =
          fmt::format(R"([{{"type": "DenseLayer", "n_neurons": 400, "distribution": "{}", {}}}])",
                      distribution, keys);
      CAPTURE(layers);
      const Tensor weights = network_of(layers, 200).state_dict().at("0.weights");
      const std::vector<double> values(weights.storage().begin(), weights.storage().end());
      const Scaling found = standard_scaling(values);
      CHECK(std::abs(found.center) < 2e-3);
      CHECK(found.scale / std::sqrt(2 / fan) == doctest::Approx(1).epsilon(0.005));
      CHECK((std::ranges::max(values) <= std::sqrt(6 / fan)) == (distribution == "uniform"));
    }
  }
}

TEST_CASE("a DenseLayer on its own computes its formulas and updates nothing") {
  DenseLayer dense({.n_inputs = 2, .n_neurons = 3, .bias_init = 0.5F});
  dense.weights() = {{1, 2, 3}, {4, 5, 6}};
  CHECK(dense.forward({{1, 0}, {2, -1}}) == Array{{1.5F, 2.5F, 3.5F}, {-1.5F, -0.5F, 0.5F}});
  CHECK(dense.backward({{1, 0, 1}, {0, 2, 1}}) == Array{{4, 10}, {7, 16}});
  CHECK(dense.dweights() == Tensor{{1, 4, 3}, {0, -2, -1}});
  CHECK(dense.dbiases() == Tensor{{1, 2, 2}});
  CHECK(dense.weights() == Tensor{{1, 2, 3}, {4, 5, 6}});
  check_refused(Failure::usage, {"takes 2 values", "gives 3"}, [&] { dense.forward({{1, 2, 3}}); });
  check_refused(Failure::usage, {"(1, 2)", "(2, 3)"}, [&] { dense.backward({{1, 2}}); });
}

TEST_CASE("a lazy Linear takes its fan-in from its first input, in PyTorch's layout") {
  Linear linear({.in_features = 99, .out_features = 2, .bias = false, .lazy_init = true});
  CHECK(linear.state_dict().empty());
  check_refused(Failure::usage, {"forward"}, [&] { linear.backward({{1, 1}}); });
  linear.forward({{1, 2, 3}});
  linear.backward({{1, -1}});
  CHECK(linear.state_dict().size() == 1);
  CHECK(linear.grads() == Tensors{{"weight", {{1, 2, 3}, {-1, -2, -3}}}});
}

TEST_CASE("at zero, ReLU and LeakyReLU take the slope of the negative side") {
  Sequential network;
  network.add(LeakyReLU(0.25F));
  network.forward({{0, 1}});
  CHECK(network.backward({{1, 1}}) == Array{{0.25F, 1}});
  ReLU relu;
  relu.forward({{0, 1}});
  CHECK(relu.backward({{1, 1}}) == Array{{0, 1}});
}

TEST_CASE("init_scale multiplies the first weights, and nothing else") {
  for (const char* layer : {R"("DenseLayer", "n_neurons": 3, "distribution": "uniform")",
                            R"("Linear", "out_features": 3)"}) {
    const auto tensors_at = [&](int scale) {
      return network_of(
                 fmt::format(R"([{{"type": {}, "seed": 1, "init_scale": {}}}])", layer, scale), 5)
          .state_dict();
    };
    const Tensors scaled = tensors_at(4);
    for (const auto& [name, tensor] : tensors_at(1))
      CHECK(scaled.at(name) == Tensor(4.0F * tensor));
  }
}

TEST_CASE("activations are accurate over the whole range, and pass a NaN on") {
  const std::vector<std::pair<std::string, double (*)(double)>> formulas{
      {"ReLU", [](double x) { return std::max(x, 0.0); }},
      {"Tanh", [](double x) { return std::tanh(x); }},
      {"Sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
      {"SiLU", [](double x) { return x / (1 + std::exp(-x)); }},
      {"Softplus", [](double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }},
      {"ELU", [](double x) { return x > 0 ? x : std::expm1(x); }},
      {"GELU", [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }}};
  Array inputs = Array::from_shape({1, 801});
  for (int i = 0; i <= 800; ++i) inputs(0, i) = std::sinh(static_cast<float>(i - 400) / 40) / 10;
  for (const auto& [name, formula] : formulas) {
    CAPTURE(name);
    Sequential network = network_of("[\"" + name + "\"]", inputs.size());
    const Array outputs = network.predict(inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      CHECK(outputs(0, i) == doctest::Approx(formula(inputs(0, i))).epsilon(3e-7));
    CHECK(std::isnan(network.predict(inputs * NAN)(0, 0)));
  }
}

TEST_CASE("Dropout drops its share, keeps the mean, and uses one mask in both directions") {
  Dropout dropout(0.25F);
  const Array ones = xt::ones<float>({300, 300});
  const Array first = dropout.forward(ones);
  const auto zeros = [](const Array& array) {
    return static_cast<double>(std::ranges::count(array.storage(), 0.0F)) / 90'000;
  };
  CHECK(std::abs(zeros(first) - 0.25) < 0.01);
  CHECK(std::ranges::max(first.storage()) == doctest::Approx(1 / 0.75));
  CHECK(dropout.backward(ones) == first);
  CHECK(std::abs(zeros(first + dropout.forward(ones)) - 0.25 * 0.25) <
        0.01);  // the next mask is independent
  CHECK(dropout.forward(ones, Mode::inference) == ones);
}

TEST_CASE("a batch of one row leaves BatchNorm's statistics alone") {
  BatchNorm norm;
  norm.forward({{1}, {3}});
  const Tensors before = norm.state_dict();
  CHECK(before.at("running_mean")(0) == doctest::Approx(0.2));
  CHECK(before.at("running_var")(0) == doctest::Approx(1.1));
  CHECK(norm.forward({{50}}) == norm.forward({{50}}, Mode::inference));
  CHECK(norm.state_dict() == before);
}

TEST_CASE("the factory checks every width") {
  check_refused(
      Failure::usage,
      {"layers[2].n_inputs is 256, but layers[0] (DenseLayer) gives 128 values", "set it to 128"},
      [] {
        std::ignore = network_of(
            R"([{"type": "DenseLayer", "n_neurons": 128}, "ReLU", {"type": "DenseLayer", "n_inputs": 256, "n_neurons": 1}])",
            4);
      });
  check_refused(Failure::usage, {"layers[0] (Residual) takes 4 values", "give 3"}, [] {
    std::ignore = network_of(
        R"([{"type": "Residual", "layers": [{"type": "Linear", "out_features": 3}]}])", 4);
  });
  check_refused(Failure::usage, {"already registered"}, [] { register_layer("re_lu", {}, {}); });
}

TEST_CASE("the three slips get a warning each, and a sound network none") {
  const auto warnings = [](const std::string& activation, const std::string& rest) {
    Notes notes;
    warn_about_slips(
        spec_of(
            fmt::format(
                R"({{"layers": [{{"type": "DenseLayer", "n_neurons": 2, "activation": {}}}, {}]}})",
                activation, rest))
            .layers,
        notes);
    return join(notes.warnings(), "\n");
  };
  check_mentions(warnings(R"("rleu")", R"("ReLU")"),
                 {"layers[0].activation", "did you mean \"relu\""});
  check_mentions(warnings(R"("tanh")", R"("ReLU")"), {"does not apply it"});
  check_mentions(warnings("null", R"({"type": "Linear", "out_features": 2})"),
                 {"nothing between them"});
  CHECK(warnings(R"("leaky_relu")", R"("BatchNorm", "LeakyReLU")").empty());
  CHECK(warnings("null", R"("Tanh")").empty());
}

}  // namespace
}  // namespace vnet::test
