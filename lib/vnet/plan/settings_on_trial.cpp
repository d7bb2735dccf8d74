#include "vnet/plan/settings_on_trial.hpp"

namespace vnet {

// docs/recipe.md states these settings.

namespace {

struct Setting2 {
  std::size_t width = 64;
  std::size_t blocks = 3;  // residual ones, after the first layer
  double length = 1;       // of training, against the usual
  double rate = 0.008;
  double decay = 0.01;
  double dropout = 0;
  std::size_t number_width = 4;
  std::size_t category_width = 8;
  double embedding_rate = 1;
  double gain_rate = 10;
  bool is_robust = false;  // to noise in the target, by smoothing its labels or by Huber's loss
  double batch = 1;
  double patience = 0.25;
};

std::vector<Setting2> lab(const char* name) {
  std::vector<Setting2> all;
  const char* text = std::getenv(name);
  for (const Json& j : Json::parse(text != nullptr ? text : "[{}]"))
    all.push_back({j.value("w", 64U), j.value("d", 3U), j.value("e", 1.0), j.value("lr", 0.008),
                   j.value("wd", 0.01), j.value("do", 0.0), j.value("nw", 4U), j.value("cw", 8U),
                   j.value("rf", 1.0), j.value("g", 10.0), j.value("rob", 0) > 0, j.value("b", 1.0),
                   j.value("p", 0.25)});
  return all;
}

Json layers_for(const Setting2& setting, const TableOutline& data, bool has_statistics) {
  // A vector for each of many codes learns its rows by heart, before their statistics are used.
  Json layers{
      {{"type", "Embedding"},
       {"number_width", data.number_width(setting.number_width)},
       {"bins", data.bins},
       {"category_width", has_statistics && setting.category_width == Setting2().category_width
                              ? 0
                              : setting.category_width},
       {"rate_factor", setting.embedding_rate * data.embedding_rate_factor}},
      {{"type", "Gain"}, {"rate_factor", setting.gain_rate}}};
  Json block{dense_layer(setting.width, "he"), "GELU"};
  if (setting.dropout > 0) block.push_back({{"type", "Dropout"}, {"rate", setting.dropout}});
  layers.insert(layers.end(), block.begin(), block.end());
  layers.insert(layers.end(), setting.blocks, {{"type", "Residual"}, {"layers", block}});
  add_output_layers(layers, data.end);
  return layers;
}

Json keys_of(const Setting2& setting, const TableOutline& data, bool has_statistics) {
  const std::size_t epochs =
      TableOutline::within(setting.length * std::clamp(2'400 / data.root(), 6.0, 60.0), 3, 1'000);
  Json keys{
      {"layers", layers_for(setting, data, has_statistics)},
      {"optimizer", {{"learning_rate", setting.rate}, {"weight_decay", setting.decay}}},
      {"train",
       {{"epochs", epochs},
        {"batch_size",
         static_cast<std::size_t>(setting.batch * static_cast<double>(data.batch_size()))},
        {"early_stopping",
         {{"patience",
           std::max<std::size_t>(
               static_cast<std::size_t>(static_cast<double>(epochs) * setting.patience), 2)}}}}}};
  if (setting.is_robust && data.loss.is_cross_entropy()) keys["loss"] = {{"label_smoothing", 0.1}};
  if (setting.is_robust) keys["train"]["early_stopping"]["tolerance"] = 0.02;
  return keys;
}

}  // namespace

std::size_t default_setting_count() { return lab("LAB").size(); }

std::vector<Json> settings_for(const TableOutline& data, bool has_statistics) {
  std::vector<Json> all;
  for (const Setting2& setting : lab("LAB")) all.push_back(keys_of(setting, data, has_statistics));
  return all;
}

Json fast_setting(const TableOutline& data, bool has_statistics) {
  return keys_of(lab("LAB").front(), data, has_statistics);
}

}  // namespace vnet
