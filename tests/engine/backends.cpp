#include <fmt/format.h>

#include <array>
#include <limits>

#include "vnet/compute/cpu/cpu_backend.hpp"
#include "vnet/core/digest.hpp"

#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

TEST_CASE("cpu agrees with blas on random shapes, on every instruction set") {
  constexpr std::array sizes{1, 2, 3, 5, 8, 13, 16, 17, 31, 33, 49, 64, 70};
  constexpr std::array between{R"("ReLU")",
                               R"("LeakyReLU")",
                               R"("Tanh")",
                               R"("Sigmoid")",
                               R"("GELU")",
                               R"("SiLU")",
                               R"("ELU")",
                               R"("Softmax")",
                               R"("Identity")",
                               R"("Dropout")",
                               R"({"type": "BatchNorm", "epsilon": 0.1})",
                               R"({"type": "LayerNorm", "epsilon": 0.1})",
                               R"({"type": "Residual", "layers": ["Tanh"]})"};
  constexpr std::array optimizers{R"("type": "SGD")", R"("momentum": 0.9, "weight_decay": 0.1)",
                                  R"("momentum": 0.8, "nesterov": true)",
                                  R"("type": "Adam", "epsilon": 0.01)",
                                  R"("type": "AdamW", "epsilon": 0.01, "clip_norm": 0.1)"};
  const auto blas = make_backend({BackendKind::blas, 1});
  Random random(3);
  const auto pick = [&](const auto& choices) {
    return choices.at(random.below(static_cast<std::uint32_t>(choices.size())));
  };
  for (std::size_t trial = 0; trial < 65; ++trial) {
    const auto loss = static_cast<LossKind>(trial % 5);
    const int batch = pick(sizes);
    const int inputs = pick(sizes);
    const std::array widths{
        pick(sizes), pick(sizes),
        std::max(pick(sizes), loss == LossKind::categorical_cross_entropy ? 2 : 1)};
    const std::string config = fmt::format(
        R"({{"layers": [{{"type": "Linear", "out_features": {}}}, {}, {{"type": "DenseLayer", "n_neurons": {}}}, "Tanh",
            {{"type": "Linear", "out_features": {}}}], "loss": "{}", "optimizer": {{{}}}, "train": {{"epochs": 1, "batch_size": {}}}}})",
        widths[0], between.at(trial % between.size()), widths[1], widths[2], loss_names(loss),
        pick(optimizers), batch);
    CAPTURE(config);
    const std::size_t rows = 2 * batch + 1;
    const Outcome expected = train_on_noise(config, rows, inputs, *blas);
    for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
      check_close(train_on_noise(config, rows, inputs, *cpu::make_backend(kernels, 1)), expected);
    }
  }
}

TEST_CASE("cpu agrees with blas when products are split into bands") {
  const std::string config =
      R"({"layers": [{"type": "Linear", "out_features": 150}, "Tanh", {"type": "Linear", "out_features": 3}],
                                 "train": {"epochs": 1, "batch_size": 700}})";
  check_close(train_on_noise(config, 700, 300, *make_backend({})),
              train_on_noise(config, 700, 300, *make_backend({BackendKind::blas})));
}

TEST_CASE("the bytes are those of every other machine, at any thread count and vector width") {
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    for (const std::size_t threads : {1, 2, 5}) {
      CAPTURE(kernels.name);
      CAPTURE(threads);
      const auto backend = cpu::make_backend(kernels, threads);
      Digest digest;
      for (const std::size_t batch : {3, 7, 150}) {
        for (const auto& [name, tensor] :
             train_on_noise(config_with_everything(131, batch), 2 * batch + 1, 70, *backend)
                 .tensors)
          digest.add_values(tensor);
      }
      CHECK(digest.hex() == "e958631490bd0e5f");
    }
  }
}

TEST_CASE("an update fused into the product gives the bytes of a stored gradient") {
  const std::string fused = config_with_everything(40, 20);
  const std::string stored =
      replaced(fused, R"("type": "AdamW")", R"("type": "AdamW", "clip_norm": 1e9)");
  const auto backend = make_backend({});
  CHECK(train_on_noise(fused, 50, 9, *backend).tensors ==
        train_on_noise(stored, 50, 9, *backend).tensors);
}

TEST_CASE("the caller keeps its denormals") {
  std::ignore = train_on_noise(config_with_everything(4, 4), 8, 2, *make_backend({}));
  volatile float smallest = std::numeric_limits<float>::min();
  CHECK(smallest / 2 > 0);
}

}  // namespace
}  // namespace vnet::test
