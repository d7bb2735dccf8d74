// Every backward pass against central differences of its forward pass.

#include "vnet/engine/nn/program.hpp"

#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

void check_slopes(std::span<float> values, std::span<const float> gradient,
                  const std::function<double()>& objective) {
  constexpr float step = 4e-3F;
  REQUIRE(values.size() == gradient.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float value = values[i];
    values[i] = value + step;
    const double above = objective();
    values[i] = value - step;
    const double below = objective();
    values[i] = value;
    CHECK((above - below) / (2 * step) == doctest::Approx(gradient[i]).epsilon(2e-3));
  }
}

// Away from the kinks of ReLU and the absolute error, where there is no slope to compare.
Array away_from_zero(const Array& values) { return values + 0.05F * xt::sign(values); }

TEST_CASE("each layer's gradients agree with finite differences") {
  for (
      const std::string layers :
      {R"([{"type": "DenseLayer", "n_neurons": 3, "bias_init": 0.3}])",
       R"([{"type": "Linear", "out_features": 5}])",
       R"([{"type": "Linear", "out_features": 2, "bias": false}])",
       R"(["ReLU"])",
       R"(["LeakyReLU"])",
       R"(["Tanh"])",
       R"(["Sigmoid"])",
       R"(["Softmax"])",
       R"(["Identity"])",
       R"(["GELU"])",
       R"(["SiLU"])",
       R"(["Softplus"])",
       R"([{"type": "ELU", "alpha": 0.7}])",
       R"(["BatchNorm"])",
       R"(["LayerNorm"])",
       R"(["Gain"])",
       R"([{"type": "BatchNorm", "trainable": false}])",
       R"(["Tanh", "Softmax", "Sigmoid", "GELU", "SiLU"])",
       R"([{"type": "Linear", "out_features": 3}, "GELU", {"type": "Linear", "out_features": 2, "trainable": false}, "Tanh"])",
       R"(["Tanh", {"type": "Residual", "layers": ["Sigmoid", {"type": "Linear", "out_features": 4}, {"type": "Residual", "layers": ["Tanh"]}]}, "Tanh"])"}) {
    CAPTURE(layers);
    Random random(1);
    Sequential network = network_of(layers, 4);
    for (const auto& [name, parameter] : network.parameters()) {
      for (float& value : parameter->value.storage())
        value += static_cast<float>(random.uniform()) / 2;
    }
    Array inputs = away_from_zero(random_array(6, 4, random));
    const Array mixture = random_array(6, network.outputs(), random);
    const auto objective = [&] {
      const Array outputs = network.forward(inputs);
      return std::inner_product(outputs.begin(), outputs.end(), mixture.begin(), 0.0);
    };

    network.forward(inputs);
    const Array dinputs = network.backward(mixture);
    const Tensors gradients = network.grads();
    check_slopes({inputs.data(), inputs.size()}, values_of(dinputs), objective);
    for (const auto& [name, parameter] : network.parameters()) {
      CHECK(gradients.contains(name) == parameter->trainable);
      if (parameter->trainable)
        check_slopes({parameter->value.data(), parameter->value.size()},
                     values_of(gradients.at(name)), objective);
    }
  }
}

TEST_CASE("each loss's gradient agrees with finite differences on both back ends") {
  for (const BackendKind kind : {BackendKind::cpu, BackendKind::blas}) {
    for (const LossOptions& loss :
         {LossOptions{LossKind::categorical_cross_entropy},
          {LossKind::categorical_cross_entropy, 0.2},
          {LossKind::binary_cross_entropy},
          {LossKind::binary_cross_entropy, 0.2},
          {LossKind::mean_squared_error},
          {LossKind::mean_absolute_error},
          {LossKind::huber, 0, 0.6},
          {.type = LossKind::quantile, .quantiles = {0.1, 0.5, 0.8}, .quantile_count = 3},
          {LossKind::poisson},
          {.type = LossKind::tweedie, .power = 1},
          {.type = LossKind::tweedie, .power = 1.3}}) {
      CAPTURE(loss_names(loss.type));
      constexpr std::size_t rows = 3;
      const auto backend = make_backend({kind, 1});
      Parameters none(*backend, {}, 0);
      Program program(none, {.mode = Mode::training, .capacity = rows});
      const Signal signal = program.new_signal(3, true);
      const op::Loss operation{loss,
                               signal.values,
                               program.new_batch(3),
                               program.new_batch(1),
                               signal.gradient,
                               program.new_batch(1)};
      program.forward(operation);
      program.seal();

      Random random(2);
      const Array targets{{1, 0, 0}, {0, 0, 1}, {0.25F, 0.5F, 0.25F}};
      Array outputs = targets + away_from_zero(random_array(rows, 3, random));
      program.write(targets, operation.targets);
      program.write({{1}, {0.5F}, {2}}, operation.weights);
      const auto objective = [&] {
        program.write(outputs, signal.values);
        program.begin({.samples = rows});
        program.run_forward();
        return backend->take_loss().sum / rows;
      };
      objective();
      check_slopes({outputs.data(), outputs.size()}, values_of(program.read(signal.gradient, rows)),
                   objective);
    }
  }
}

}  // namespace
}  // namespace vnet::test
