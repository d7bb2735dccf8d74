#include <fmt/format.h>

#include <cmath>

#include "vnet/data/dataset/rows.hpp"
#include "vnet/engine/compute/cpu/cpu_backend.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/train/loop.hpp"

#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

Array product(const Array& left, const Array& right) {
  Array result = xt::zeros<float>({left.shape(0), right.shape(1)});
  for (std::size_t i = 0; i < left.shape(0); ++i) {
    for (std::size_t k = 0; k < left.shape(1); ++k) {
      for (std::size_t j = 0; j < right.shape(1); ++j) result(i, j) += left(i, k) * right(k, j);
    }
  }
  return result;
}

Array orthogonalised(Array x) {
  x /= std::sqrt(xt::sum(x * x)());
  for (int step = 0; step < 5; ++step) {
    const Array gram = product(x, xt::transpose(x));
    x = 3.4445F * x + product(-4.775F * gram + 2.0315F * product(gram, gram), x);
  }
  return x;
}

TEST_CASE("Muon follows its formula, on every back end") {
  constexpr std::size_t rows = 30;
  constexpr std::size_t outputs = 12;
  for (const auto& [inputs, width] :
       {std::pair<std::size_t, std::size_t>(5, 11), {11, 5}, {8, 8}}) {
    for (const BackendKind kind : {BackendKind::cpu, BackendKind::blas}) {
      const Spec spec = spec_of(fmt::format(R"({{
        "layers": [{{"type": "Linear", "out_features": {}, "bias": false}}, {{"type": "Linear", "out_features": {}, "bias": false}}],
        "loss": "MSE", "optimizer": {{"type": "Muon", "adam_learning_rate": 0}}, "train": {{"epochs": 4, "batch_size": {}}}}})",
                                            width, outputs, rows));
      Sequential network = make_network(spec.layers, {.inputs = inputs, .seed = 3});
      Random random(inputs);
      const auto data = std::make_shared<Dataset>();
      data->inputs = random_array(rows, inputs, random);
      data->targets = random_array(rows, outputs, random);

      // As in PyTorch, weights are (outputs, inputs).
      Array weights = network.state_dict().at("0.weight");
      const Array last = network.state_dict().at("1.weight");
      Array mean = xt::zeros_like(weights);
      for (int step = 0; step < 4; ++step) {
        const Array errors =
            product(product(data->inputs, xt::transpose(weights)), xt::transpose(last)) -
            data->targets;
        const Array gradient =
            product(xt::transpose(product(errors, last)), data->inputs) * (2.0F / (rows * outputs));
        mean = 0.95F * mean + 0.05F * gradient;
        const float stretch =
            std::sqrt(std::max(1.0F, static_cast<float>(width) / static_cast<float>(inputs)));
        weights = weights * (1 - 0.02F * 0.1F) -
                  0.02F * stretch * orthogonalised(0.05F * gradient + 0.95F * mean);
      }

      const auto backend = make_backend({kind});
      const Rows samples{data, all_rows(rows)};
      Loop loop(network, *backend, spec.training, samples.feed());
      loop.run({});
      loop.finish();
      CHECK(distance(values_of(network.state_dict().at("0.weight")), values_of(weights)) < 1e-5);
      CHECK(distance(values_of(network.state_dict().at("1.weight")), values_of(last)) == 0);
    }
  }
}

TEST_CASE("Muon's bytes depend neither on the threads nor on the vector width") {
  const std::string config = config_with_muon(131, 150);
  const Outcome expected = train_on_noise(config, 301, 70, *make_backend({.threads = 1}));
  check_close(expected, train_on_noise(config, 301, 70, *make_backend({BackendKind::blas})));
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    for (const std::size_t threads : {2, 5})
      CHECK(train_on_noise(config, 301, 70, *cpu::make_backend(kernels, threads)).tensors ==
            expected.tensors);
  }
}

}  // namespace
}  // namespace vnet::test
