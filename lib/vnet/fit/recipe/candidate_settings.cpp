#include "vnet/fit/recipe/candidate_settings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace vnet {

// docs/recipe.md states these settings.

namespace {

struct TrialVariant {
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
  bool smooths_labels = false;
  double batch = 1;
  double patience = 0.35;
  // An ensemble averages away what its members overfit, so they may stop later than one alone.
  double tolerance = 0.03;
};

constexpr std::size_t default_variants = 4;
constexpr std::size_t variants_also_without_statistics = 2;

// clang-format off
constexpr std::array<TrialVariant, 16> variants{{
    {},
    {.width = 96, .blocks = 2, .rate = 0.006, .dropout = 0.05, .number_width = 2, .embedding_rate = 0.5, .smooths_labels = true, .tolerance = 0.06},
    {.width = 96, .blocks = 2, .length = 0.8, .dropout = 0.05, .number_width = 0},
    {.width = 32, .blocks = 1, .length = 0.3, .decay = 0.1, .number_width = 2, .category_width = 4, .tolerance = 0},

    {.width = 96, .blocks = 2, .rate = 0.005, .embedding_rate = 0.3, .gain_rate = 3, .patience = 0.25, .tolerance = 0},
    {.width = 128, .blocks = 2, .rate = 0.006, .dropout = 0.03, .number_width = 2, .embedding_rate = 0.5, .smooths_labels = true},
    {.blocks = 4, .length = 2, .embedding_rate = 2},
    {.width = 96, .blocks = 2, .length = 1.5, .rate = 0.006, .dropout = 0.1, .smooths_labels = true},
    {.width = 128},
    {.width = 128, .blocks = 2, .dropout = 0.1, .number_width = 0, .smooths_labels = true},
    {.width = 48, .blocks = 2, .length = 0.5, .decay = 0.1, .dropout = 0.2, .embedding_rate = 0.3},
    {.blocks = 4, .length = 2, .number_width = 2, .category_width = 4, .gain_rate = 30, .batch = 2},
    {.width = 128, .blocks = 4, .length = 2, .rate = 0.004, .dropout = 0.05, .number_width = 8},
    {.length = 2, .number_width = 0},
    {.width = 192, .blocks = 1, .rate = 0.003, .dropout = 0.25, .embedding_rate = 0.3, .smooths_labels = true},
    {.width = 96, .length = 3, .decay = 0.05, .dropout = 0.1, .embedding_rate = 0.5, .smooths_labels = true},
}};
// clang-format on

constexpr TrialVariant fast_variant{.width = 48,
                                    .blocks = 2,
                                    .length = 0.5,
                                    .rate = 0.015,
                                    .number_width = 2,
                                    .category_width = 4,
                                    .batch = 0.5,
                                    .tolerance = 0};

Json layers_for(const TrialVariant& setting, const TableOutline& data, bool has_statistics) {
  // A vector for each of many codes learns its rows by heart, before their statistics are used.
  Json layers{
      {{"type", "Embedding"},
       {"number_width", data.number_width(setting.number_width)},
       {"bins", data.bins},
       {"category_width", has_statistics && setting.category_width == TrialVariant().category_width
                              ? 0
                              : setting.category_width},
       {"rate_factor", setting.embedding_rate * data.embedding_rate_factor}},
      {{"type", "Gain"}, {"rate_factor", setting.gain_rate}}};
  Json block{dense_layer(setting.width, "he"), "GELU"};
  if (setting.dropout > 0) block.push_back({{"type", "Dropout"}, {"rate", setting.dropout}});
  layers.insert(layers.end(), block.begin(), block.end());
  layers.insert(layers.end(), setting.blocks, {{"type", "Residual"}, {"layers", block}});
  add_output_layers(layers, data.end);
  if (data.has_trends) layers.push_back("Trend");
  return layers;
}

Json keys_of(const TrialVariant& setting, const TableOutline& data, bool has_statistics) {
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
  if (setting.smooths_labels && data.loss.is_cross_entropy())
    keys["loss"] = {{"label_smoothing", 0.1}};
  keys["train"]["early_stopping"]["tolerance"] = setting.tolerance;
  return keys;
}

}  // namespace

TrialSettings settings_for(const TableOutline& data, StatisticsUse statistics) {
  std::vector<Json> all;
  const auto add = [&](std::span<const TrialVariant> some) {
    for (const TrialVariant& setting : some)
      all.push_back(keys_of(setting, data, statistics != StatisticsUse::none));
  };
  add(std::span(variants).first(default_variants));
  // Counts of categories cannot tell whether statistics beat vectors, so the trials do.
  if (statistics == StatisticsUse::tried) {
    for (const TrialVariant& setting : std::span(variants).first(variants_also_without_statistics))
      all.emplace_back(keys_of(setting, data, false))["layers"][0]["statistics"] = false;
  }
  const std::size_t tried_by_default = all.size();
  add(std::span(variants).subspan(default_variants));
  return {std::move(all), tried_by_default};
}

Json fast_setting(const TableOutline& data, bool has_statistics) {
  return keys_of(fast_variant, data, has_statistics);
}

}  // namespace vnet
