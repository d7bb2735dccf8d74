#include "vnet/fit/recipe/plain_recipe.hpp"

#include <nlohmann/json.hpp>

namespace vnet {

// docs/recipe.md states these rules.

namespace {

std::vector<std::size_t> plain_widths(const Spec& spec, const TableOutline& data) {
  if (!spec.hidden_layers.empty()) return spec.hidden_layers;
  if (data.is_images) return {512, 256};
  const std::size_t width = data.rows < 3'000 ? 128 : 192;
  return {width, width, width};
}

Json plain_layers(const Spec& spec, const TableOutline& data) {
  Json layers = Json::array();
  if (data.is_table() && !data.mixes_numbers)
    layers.push_back({{"type", "Embedding"},
                      {"number_width", data.number_width(4)},
                      {"bins", data.bins},
                      {"rate_factor", data.embedding_rate_factor}});
  if (data.is_table()) layers.push_back({{"type", "Gain"}, {"rate_factor", 10}});
  for (const std::size_t width : plain_widths(spec, data)) {
    layers.insert(layers.end(), {dense_layer(width, "he"), data.smooth_activation()});
    if (data.rows >= TableOutline::fewest_rows_for_folds)
      layers.push_back({{"type", "Dropout"}, {"rate", 0.1}});
  }
  add_output_layers(layers, data.end);
  if (data.has_trends) layers.push_back("Trend");
  return layers;
}

// The parts that need rows which a network does not train on.
void add_held_out_parts(Json& recipe, const TableOutline& data) {
  Json& train = recipe["train"];
  // Members that train a little past their own best make the better ensemble.
  train["early_stopping"] = {
      {"metric", data.stopping_metric},
      {"patience", std::max<std::size_t>(train["epochs"].get<std::size_t>() / 5, 3)},
      {"tolerance", 0.02}};
  if (!data.loss.is_cross_entropy()) return;
  train["calibrate"] = true;
  recipe["loss"] = {{"label_smoothing", 0.1}};
}

}  // namespace

Json plain_recipe(const Config& config, const Spec& spec, const TableOutline& data) {
  Json recipe{{"layers", plain_layers(spec, data)},
              {"optimizer",
               {{"type", "AdamW"},
                {"learning_rate", data.is_images ? 0.002 : 0.004},
                {"beta_2", 0.99},
                {"schedule", {{"type", "cosine"}, {"warmup", 1}}}}},
              {"train",
               {{"epochs", TableOutline::within(6'000 / data.root(), 8, 100)},
                {"batch_size", data.batch_size()},
                {"average", 5}}},
              {"ensemble", !spec.members.empty()                   ? spec.members.size()
                           : data.is_table() && data.can_be_folded ? data.folds()
                                                                   : 1}};
  if (data.is_table()) recipe["data"] = {{"scale", "soft"}};
  if (spec.data.validation || config.with_defaults(recipe).document()["ensemble"] > 1)
    add_held_out_parts(recipe, data);
  return recipe;
}

}  // namespace vnet
