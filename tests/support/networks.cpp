#include "support/networks.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "vnet/data/dataset/rows.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/train/loop.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet::test {

Spec spec_of(const std::string& config) { return read_spec(Config::parse(config), layer_types()); }

Sequential network_of(const std::string& layers, std::size_t inputs) {
  return make_network(spec_of(R"({"layers": )" + layers + "}").layers,
                      {.inputs = inputs, .seed = 7});
}

Array random_array(std::size_t rows, std::size_t columns, Random& random) {
  Array array = Array::from_shape({rows, columns});
  for (float& value : array.storage()) value = static_cast<float>(random.normal());
  return array;
}

double distance(std::span<const float> a, std::span<const float> b) {
  double largest = a.size() == b.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const double gap = std::abs(a[i] - b[i]);
    largest = std::isnan(gap) ? HUGE_VAL : std::max(largest, gap);
  }
  return largest;
}

Outcome train_on_noise(const std::string& config, std::size_t rows, std::size_t inputs,
                       Backend& backend) {
  const Spec spec = spec_of(config);
  std::vector<Route> routes(inputs);
  for (std::size_t i = 0; i < inputs && spec.layers.front().type == "Embedding"; ++i) {
    if (i % 3 > 0)
      routes[i] = {i % 3 == 1 ? Route::Kind::number : Route::Kind::category, 2 * i, i % 2 * i};
  }
  Sequential network = make_network(
      spec.layers, {.inputs = inputs, .seed = 7, .routes = routes, .target_encodings = 1});
  Random random(rows);
  const auto data = std::make_shared<Dataset>();
  data->inputs = random_array(rows, inputs, random);
  for (std::size_t i = 0; i < data->inputs.size(); ++i) {
    const Route& route = routes[i % inputs];
    if (route.kind == Route::Kind::copy) continue;
    const auto quarters =
        static_cast<float>(random.below(4 * static_cast<std::uint32_t>(route.entries) + 1));
    data->inputs.data()[i] =
        route.kind == Route::Kind::number ? quarters / 4 : std::floor(quarters / 4) - 1;
  }
  data->weights = xt::abs(random_array(rows, 1, random));
  const bool classes = spec.training.loss.is_cross_entropy();
  data->has_class_indices = classes;
  data->targets = random_array(rows, classes ? 1 : network.outputs(), random);
  for (float& target : data->targets.storage()) {
    if (classes)
      target =
          static_cast<float>(random.below(std::max(2U, static_cast<unsigned>(network.outputs()))));
  }
  const Rows samples{data, all_rows(rows)};
  Loop loop(network, backend, spec.training, samples.feed());
  loop.run({});
  loop.finish();
  return {network.state_dict(), loop.state().history.back().loss};
}

void check_close(const Outcome& found, const Outcome& expected) {
  CHECK(found.loss == doctest::Approx(expected.loss).epsilon(1e-4));
  for (const auto& [name, tensor] : expected.tensors) {
    CAPTURE(name);
    CHECK(distance(values_of(found.tensors.at(name)), values_of(tensor)) < 2e-4);
  }
}

std::string config_with_embedding(std::size_t width, std::size_t batch_size) {
  return fmt::format(R"({{
    "layers": [{{"type": "Embedding", "number_width": {0}, "category_width": {1}, "rate_factor": 3}},
               {{"type": "Gain", "rate_factor": 5}}, {{"type": "Linear", "out_features": 9}}, "Tanh", {{"type": "Linear", "out_features": 3}}],
    "optimizer": {{"type": "AdamW", "learning_rate": 0.01, "epsilon": 1e-2}},
    "train": {{"epochs": 2, "batch_size": {2}, "average": 1}}}})",
                     width, width + 2, batch_size);
}

std::string without_statistics(const std::string& config) {
  return replaced(config, R"("Embedding",)", R"("Embedding", "statistics": false,)");
}

std::string config_with_muon(std::size_t width, std::size_t batch_size) {
  return fmt::format(R"({{
    "layers": [{{"type": "DenseLayer", "n_neurons": {0}}}, "Sine", {{"type": "Linear", "out_features": {0}}}, "GELU",
               {{"type": "Linear", "out_features": 5}}, "Tanh", {{"type": "Linear", "out_features": 3}}],
    "optimizer": {{"type": "Muon", "learning_rate": 0.002, "steps": 3, "epsilon": 1e-2, "clip_norm": 1}},
    "train": {{"epochs": 2, "batch_size": {1}}}}})",
                     width, batch_size);
}

std::string config_with_everything(std::size_t width, std::size_t batch_size) {
  return fmt::format(R"({{
    "layers": [{{"type": "Linear", "out_features": {0}, "bias": false}}, "BatchNorm", "GELU", {{"type": "Dropout", "rate": 0.2}},
               {{"type": "Residual", "layers": ["LayerNorm", {{"type": "DenseLayer", "n_neurons": {0}}}, "SiLU"]}},
               {{"type": "Linear", "out_features": {0}}}, "ReLU", {{"type": "Linear", "out_features": 19}}, "ELU", "Softmax",
               {{"type": "Linear", "out_features": 7}}, "Tanh", {{"type": "Linear", "out_features": 5}}, "Softmax"],
    "loss": {{"type": "CategoricalCrossEntropy", "label_smoothing": 0.1}},
    "optimizer": {{"type": "AdamW", "epsilon": 1e-3, "schedule": {{"type": "cosine", "warmup": 0.5}}}},
    "train": {{"epochs": 2, "batch_size": {1}}}}})",
                     width, batch_size);
}

}  // namespace vnet::test
