#include "vnet/fit/recipe/image_recipe.hpp"

#include <nlohmann/json.hpp>

namespace vnet {

// docs/recipe.md states these rules.

bool suits_image_trials(const Table& table, const Config& config, const TableOutline& data) {
  constexpr std::size_t least_side = 8;
  const ImageShape& image = table.traits.image;
  // BatchNorm needs several rows in a batch, and the trials need folds of their own choosing.
  const auto is_stated = [&](const char* key) {
    return config.document().contains(Json::json_pointer(key));
  };
  return table.pixels && std::min(image.height, image.width) >= least_side &&
         !TableOutline::is_small(data.rows) &&
         std::ranges::none_of(std::array{"/train/augment", "/train/batch_size", "/folds"},
                              is_stated);
}

Json image_recipe(const TableOutline& data) {
  const std::size_t epochs = TableOutline::within(4'500 / data.root(), 8, 100);
  Json recipe{
      {"optimizer",
       {{"type", "AdamW"},
        {"learning_rate", 0.004},
        {"weight_decay", 0.05},
        {"schedule", {{"type", "cosine"}, {"warmup", 0.5}}}}},
      {"train",
       {{"epochs", epochs},
        {"batch_size", data.batch_size()},
        {"calibrate", data.loss.is_cross_entropy() || data.loss.has_log_link()},
        {"early_stopping", {{"metric", "val_loss"}, {"patience", epochs}, {"tolerance", 0.02}}}}}};
  if (data.loss.is_cross_entropy()) recipe["loss"] = {{"label_smoothing", 0.1}};
  Json& layers = recipe["layers"] = Json::array();
  for (const std::size_t width : {512, 256})
    layers.insert(layers.end(), {dense_layer(width, "he"), "BatchNorm", "GELU"});
  add_output_layers(layers, data.end);

  // A network for images takes long to train, so the candidates themselves become the model.
  const std::size_t folds = data.rows < 20'000 ? 10 : 20;
  recipe["folds"] = folds;
  const std::array<Augmentation, 4> tried{
      {{}, {.shift = 1}, {.shift = 2}, {.shift = 1, .flip = true}}};
  for (std::size_t i = 0; i < tried.size(); ++i) {
    const Json augment{{"shift", tried.at(i).shift}, {"flip", tried.at(i).flip}};
    recipe["members"].push_back(
        {{"train", {{"augment", augment}}}, {"fold", folds - 1}, {"seed", i}});
  }
  return recipe;
}

}  // namespace vnet
