#include "vnet/run/recipe.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>

namespace vnet {
namespace {

Json dense(std::size_t width, const char* activation) {
  return {{"type", "DenseLayer"}, {"n_neurons", width}, {"activation", activation}};
}

Json layers_for(const Spec& spec, const Targets& targets, std::size_t hidden) {
  Json layers = Json::array({dense(hidden, "relu"), "ReLU", dense(hidden, "relu"), "ReLU"});
  const bool binary_loss =
      spec.loss_is_chosen && spec.training.loss.type == LossKind::binary_cross_entropy;
  if (targets.form == TargetForm::values) {
    layers.push_back(dense(targets.width(), "linear"));
  } else if (targets.form == TargetForm::multi_label || binary_loss) {
    layers.push_back(dense(
        targets.form == TargetForm::label && targets.is_binary() ? 1 : targets.width(), "sigmoid"));
    layers.push_back("Sigmoid");
  } else {
    layers.push_back(dense(targets.width(), "softmax"));
    layers.push_back("Softmax");
  }
  return layers;
}

}  // namespace

// docs/config.md states these rules.
Config with_default_recipe(const Config& config, const Spec& spec,
                           const Preprocessing& preprocessing, std::size_t training_rows) {
  constexpr std::size_t many_rows = 10'000;
  constexpr std::size_t fewest_steps = 1'000;
  const std::size_t batch_size =
      std::clamp<std::size_t>(std::bit_floor(training_rows / 100), 32, 256);
  const std::size_t steps_per_epoch = (training_rows + batch_size - 1) / batch_size;

  Json recipe{
      {"layers", layers_for(spec, preprocessing.targets, training_rows < many_rows ? 128 : 256)},
      {"optimizer",
       {{"type", "AdamW"}, {"learning_rate", 0.002}, {"schedule", {{"type", "cosine"}}}}},
      {"train",
       {{"epochs", std::clamp<std::size_t>(fewest_steps / steps_per_epoch, 20, 200)},
        {"batch_size", batch_size}}}};
  if (spec.data.validation) recipe["train"]["early_stopping"] = {{"patience", 20}};
  return config.with_defaults(recipe);
}

}  // namespace vnet
