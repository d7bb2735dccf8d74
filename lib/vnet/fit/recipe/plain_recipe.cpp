#include "vnet/fit/recipe/plain_recipe.hpp"

#include <nlohmann/json.hpp>

namespace vnet {

// docs/recipe.md states these rules.

namespace {

std::vector<std::size_t> plain_widths(const Spec& spec, const TableOutline& data) {
  if (!spec.hidden_layers.empty()) return spec.hidden_layers;
  if (data.reconstructs) {
    const auto inputs = static_cast<double>(data.end.width.value());
    const std::size_t wide = std::bit_ceil(TableOutline::within(2 * inputs, 32, 256));
    return {wide, TableOutline::within(std::sqrt(inputs), 1, 32), wide};
  }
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
  const std::vector<std::size_t> widths = plain_widths(spec, data);
  for (const std::size_t& width : widths) {
    layers.push_back(dense_layer(width, "he"));
    // An activation would waste half the range of an autoencoder's few code values.
    if (data.reconstructs && &width == &*std::ranges::min_element(widths)) continue;
    layers.push_back(data.smooth_activation());
    if (!data.has_few_rows() && !data.reconstructs)
      layers.push_back({{"type", "Dropout"}, {"rate", 0.1}});
  }
  add_output_layers(layers, data.end);
  if (data.has_trends) layers.push_back("Trend");
  return layers;
}

// The parts that need rows which a network does not train on.
void add_held_out_parts(Json& recipe, const Spec& spec, const TableOutline& data) {
  Json& train = recipe["train"];
  if (data.has_few_rows() && !spec.data.validation) {
    // A handful of rows would choose their own luckiest epoch, and flatter its score. So training
    // is short, and runs to its end.
    train["epochs"] = data.epochs_for_few_rows;
    train["early_stopping"] = {{"metric", "train_loss"}, {"patience", data.epochs_for_few_rows}};
  } else {
    // Members that train a little past their own best make the better ensemble.
    train["early_stopping"] = {
        {"metric", data.stopping_metric},
        {"patience", std::max<std::size_t>(train["epochs"].get<std::size_t>() / 5, 3)},
        {"tolerance", 0.02}};
  }
  if (!data.loss.is_cross_entropy()) return;
  train["calibrate"] = true;
  recipe["loss"] = {{"label_smoothing", 0.1}};
}

// The members and their folds, which give the model a held-out score if the rows allow any.
Json plain_ensemble(const Spec& spec, const TableOutline& data, std::size_t units) {
  constexpr std::size_t fewest_rows = 10;
  constexpr std::size_t fewest_units = 3;
  if (!spec.members.empty()) return {{"ensemble", spec.members.size()}};
  if (data.is_table() && data.has_many_units) return {{"ensemble", data.folds()}};
  const bool is_scored = spec.data.validation || spec.data.test;
  if (data.rows < fewest_rows || units < fewest_units || (data.is_images && is_scored))
    return {{"ensemble", 1}};
  // A network for images takes long to train, and needs all the rows that it can get.
  if (data.is_images && !data.has_few_rows())
    return {{"ensemble", 2}, {"folds", std::min<std::size_t>(units, 10)}};
  const std::size_t folds = std::min(units, spec.folds);
  return {{"ensemble", folds}, {"folds", folds}};
}

}  // namespace

Json plain_recipe(const Config& config, const Spec& spec, const TableOutline& data,
                  std::size_t units) {
  const std::size_t epochs = TableOutline::within(6'000 / data.root(), 8, 100);
  Json recipe{{"layers", plain_layers(spec, data)},
              {"optimizer",
               {{"type", "AdamW"},
                {"learning_rate", data.is_images ? 0.002 : 0.004},
                {"beta_2", 0.99},
                {"schedule", {{"type", "cosine"}, {"warmup", 1}}}}},
              {"train",
               {{"epochs", spec.recipe == RecipeChoice::fast ? epochs / 3 : epochs},
                {"batch_size", data.batch_size()},
                {"average", 5}}}};
  recipe.update(plain_ensemble(spec, data, units));
  // An ensemble whose size is given has the usual folds, if there are enough units for them.
  if (!config.document().value("ensemble", Json()).is_null() && units >= spec.folds)
    recipe.erase("folds");
  if (data.is_table()) recipe["data"] = {{"scale", "soft"}};
  if (data.loss.has_log_link()) recipe["train"]["calibrate"] = true;
  if (spec.data.validation || config.with_defaults(recipe).document()["ensemble"] > 1)
    add_held_out_parts(recipe, spec, data);
  return recipe;
}

}  // namespace vnet
