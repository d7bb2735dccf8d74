#include "support/references.hpp"

#include <fmt/format.h>

#include <array>

#include "vnet/model/model.hpp"

#include "support/networks.hpp"
#include "support/process.hpp"

namespace vnet::test {

void check_against_blas(std::span<const std::unique_ptr<Backend>> backends) {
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
    for (const auto& backend : backends) {
      check_close(train_on_noise(config, rows, inputs, *backend), expected);
    }
  }
}

std::vector<Path> reference_cases() {
  std::vector<Path> folders;
  for (const std::string set : {"parity", "pytorch"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(source_path("tests/fixtures/" + set))) {
      if (entry.is_directory()) folders.push_back(entry.path());
    }
  }
  REQUIRE(folders.size() == 11);
  return folders;
}

void check_reference_case(const Path& folder, const std::string& backend,
                          const std::string& launcher) {
  INFO(folder.filename(), " on ", backend, " ", launcher);
  const auto expected = nlohmann::json::parse(contents(folder / "expected.json"));
  const auto run =
      succeed(launcher +
              fmt::format("vnet train --config '{}/config.json' --backend {} --output m --json",
                          portable_text(folder), backend))
          .json();
  const auto near = [](const nlohmann::json& value) {
    return doctest::Approx(value.get<double>()).epsilon(1e-4).scale(0);
  };
  REQUIRE(run["history"].size() == expected["epoch_loss"].size());
  for (std::size_t i = 0; i < run["history"].size(); ++i)
    CHECK(run["history"][i]["loss"].get<double>() == near(expected["epoch_loss"][i]));
  const auto& metrics = run["metrics"];
  CHECK(metrics.value("train_unweighted_loss", metrics["train_loss"].get<double>()) ==
        near(expected["final_loss"]));

  const Model model = Model::load("m");
  CHECK(model.tensors().size() == expected["tensors"].size());
  for (const auto& [name, tensor] : expected["tensors"].items()) {
    const Tensor& found = model.tensors().at(name);
    CHECK(std::ranges::equal(found.shape(), tensor["shape"].get<std::vector<std::size_t>>()));
    CHECK(distance(values_of(found), tensor["values"].get<std::vector<float>>()) < 2e-4);
  }
}

}  // namespace vnet::test
