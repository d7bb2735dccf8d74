#include "vnet/fit/recipe/candidate_settings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace vnet {

// docs/recipe.md states these settings.

namespace {

enum class Unit : std::uint8_t { gelu, relu, sine };  // Sine is only the first layer's

struct TrialVariant {
  Unit unit = Unit::gelu;
  std::size_t width = 64;
  std::size_t blocks = 2;  // residual ones, after the first layer
  double length = 2;       // of training, against the usual
  double muon_rate = 0.02;
  double momentum = 0.9;
  std::size_t steps = 2;
  double adam_rate = 0.008;
  double decay = 0.05;
  double dropout = 0;
  double input_dropout = 0;
  std::size_t number_width = 4;
  std::size_t category_width = 8;
  double embedding_rate = 1;
  double label_smoothing = 0;
  bool has_robust_loss = false;
  // An ensemble averages away what its members overfit, so they may stop later than one alone.
  double tolerance = 0.03;
};

constexpr std::size_t default_variants = 5;
constexpr std::size_t variants_also_without_statistics = 2;

// clang-format off
constexpr TrialVariant small_variant{.width = 32, .length = 1, .muon_rate = 0.04, .momentum = 0.85, .adam_rate = 0.02, .decay = 0.01, .number_width = 3, .category_width = 4, .tolerance = 0};

constexpr std::array<TrialVariant, 16> variants{{
    {.blocks = 3, .momentum = 0.95, .steps = 3},
    {.length = 1.5, .dropout = 0.02, .number_width = 2, .embedding_rate = 0.5, .label_smoothing = 0.02, .has_robust_loss = true, .tolerance = 0.08},
    {.unit = Unit::relu, .decay = 0.02},
    {.blocks = 3, .length = 1, .momentum = 0.95, .steps = 3, .decay = 0.03, .number_width = 0},
    small_variant,

    {.unit = Unit::sine, .blocks = 3, .length = 1, .momentum = 0.95, .steps = 3},
    {.width = 128, .length = 3, .momentum = 0.95, .steps = 3, .decay = 0.03},
    {.width = 96, .length = 1, .dropout = 0.1, .number_width = 2, .embedding_rate = 0.5, .label_smoothing = 0.1, .tolerance = 0.06},
    {.width = 32, .blocks = 1, .length = 0.3, .muon_rate = 0.01, .decay = 0.1, .number_width = 2, .category_width = 4, .tolerance = 0},
    {.blocks = 3, .length = 8, .momentum = 0.95, .steps = 3, .decay = 0.005, .number_width = 0},
    {.blocks = 3, .length = 1, .muon_rate = 0.04, .momentum = 0.95, .steps = 3, .decay = 0.01},
    {.unit = Unit::sine, .width = 96, .length = 3, .steps = 3, .decay = 0.02, .embedding_rate = 0.3},
    {.unit = Unit::relu, .width = 128, .blocks = 3, .length = 4, .steps = 3, .has_robust_loss = true},
    {.blocks = 1, .length = 1, .dropout = 0.15, .number_width = 2, .embedding_rate = 0.5, .label_smoothing = 0.1, .tolerance = 0.06},
    {.width = 128, .length = 3, .dropout = 0.05, .number_width = 0, .label_smoothing = 0.02, .tolerance = 0.08},
    {.width = 128, .blocks = 4, .length = 6, .momentum = 0.95, .steps = 3, .dropout = 0.03, .number_width = 8},
}};

// A baseline leaves little to learn, and rows that share an origin share their noise, so these are
// small and held back. The first is the fast one. The last is for tables with numbers beside the time.
constexpr std::array<TrialVariant, 3> forecasting_variants{{
    {.width = 32, .length = 0.35, .decay = 0.3, .dropout = 0.1, .number_width = 2, .category_width = 4, .embedding_rate = 0.5, .tolerance = 0},
    {.width = 32, .length = 0.35, .decay = 0.3, .dropout = 0.1, .number_width = 0, .category_width = 4, .tolerance = 0},
    {.width = 48, .length = 0.7, .decay = 0.1, .dropout = 0.05, .number_width = 2, .category_width = 4},
}};

// No one element of a vector means much, and a network that can lean on none learns fewer rows by heart.
// The last is for a target that needs every element, or for other columns beside them.
constexpr std::array<TrialVariant, 3> vector_variants{{
    {.unit = Unit::relu, .width = 128, .blocks = 0, .length = 0.8, .adam_rate = 0.0015, .decay = 1, .input_dropout = 0.5, .tolerance = 0.01},
    {.width = 128, .blocks = 0, .length = 0.5, .adam_rate = 0.0015, .decay = 1, .dropout = 0.3, .input_dropout = 0.25, .tolerance = 0.01},
    {.width = 64, .blocks = 1, .length = 0.7, .adam_rate = 0.003, .decay = 0.3, .dropout = 0.1},
}};
// clang-format on

Json layers_for(const TrialVariant& setting, const TableOutline& data, bool encodes_targets) {
  // A vector for each of many codes learns its rows by heart, before their target encoding is used.
  Json layers{
      {{"type", "Embedding"},
       {"number_width", data.number_width(setting.number_width)},
       {"bins", data.bins},
       {"category_width", encodes_targets && setting.category_width == TrialVariant().category_width
                              ? 0
                              : setting.category_width},
       {"rate_factor", setting.embedding_rate * data.embedding_rate_factor}},
      setting.input_dropout > 0 ? Json{{"type", "Dropout"}, {"rate", setting.input_dropout}}
                                : Json{{"type", "Gain"}, {"rate_factor", 10}}};
  Json block{dense_layer(setting.width, "he"),
             setting.unit == Unit::relu ? "ReLU" : data.smooth_activation()};
  if (setting.dropout > 0) block.push_back({{"type", "Dropout"}, {"rate", setting.dropout}});
  layers.insert(layers.end(), block.begin(), block.end());
  if (setting.unit == Unit::sine && !data.is_monotone) layers[3] = "Sine";
  // From small first weights, a network learns the widest directions of a vector first.
  if (data.has_long_vectors()) layers[2]["init_scale"] = 0.1;
  if (data.has_only_lists()) layers.erase(0);
  layers.insert(layers.end(), setting.blocks, {{"type", "Residual"}, {"layers", block}});
  add_output_layers(layers, data.end);
  if (data.has_trends) layers.push_back("Trend");
  return layers;
}

Json optimizer_for(const TrialVariant& setting, const TableOutline& data) {
  if (!data.may_use_muon)
    return {{"learning_rate", setting.adam_rate}, {"weight_decay", setting.decay}};
  return {{"type", "Muon"},
          {"learning_rate", setting.muon_rate},
          {"adam_learning_rate", setting.adam_rate},
          {"momentum", setting.momentum},
          {"steps", setting.steps},
          {"weight_decay", setting.decay}};
}

Json keys_of(const TrialVariant& setting, const TableOutline& data, bool encodes_targets) {
  const std::size_t epochs =
      TableOutline::within(setting.length * std::clamp(2'400 / data.root(), 6.0, 60.0), 3, 1'000);
  Json keys{{"layers", layers_for(setting, data, encodes_targets)},
            {"optimizer", optimizer_for(setting, data)},
            {"train",
             {{"epochs", epochs},
              // Muon's own work is the same for any batch.
              {"batch_size", data.batch_size() * (data.may_use_muon ? 2 : 1)},
              {"early_stopping",
               {{"patience", std::max<std::size_t>(epochs * 3 / 10, 2)},
                {"tolerance", setting.tolerance}}}}}};
  if (setting.label_smoothing > 0 && data.loss.is_cross_entropy())
    keys["loss"] = {{"label_smoothing", setting.label_smoothing}};
  if (setting.has_robust_loss && data.loss.type == LossKind::mean_squared_error)
    keys["loss"] = {{"type", "Huber"}, {"delta", 0.5}};
  return keys;
}

}  // namespace

TrialSettings settings_for(const TableOutline& data, TargetEncodingUse encoding) {
  std::vector<Json> all;
  const auto add = [&](std::span<const TrialVariant> some) {
    for (const TrialVariant& setting : some)
      all.push_back(keys_of(setting, data, encoding != TargetEncodingUse::none));
  };
  if (data.has_past) {
    add(std::span(forecasting_variants).first(data.numbers > 1 ? 3 : 2));
  } else if (data.has_long_vectors()) {
    add(vector_variants);
  } else {
    add(std::span(variants).first(default_variants));
  }
  // Counts of categories cannot tell whether target encoding beats vectors, so the trials do.
  if (encoding == TargetEncodingUse::tried) {
    for (const TrialVariant& setting : std::span(variants).first(variants_also_without_statistics))
      all.emplace_back(keys_of(setting, data, false))["layers"][0]["statistics"] = false;
  }
  const std::size_t tried_by_default = all.size();
  add(std::span(variants).subspan(default_variants));
  return {std::move(all), tried_by_default};
}

Json fast_setting(const TableOutline& data, bool encodes_targets) {
  if (data.has_past) return keys_of(forecasting_variants.front(), data, encodes_targets);
  if (!data.has_long_vectors()) return keys_of(small_variant, data, encodes_targets);
  // Dropped inputs would blur a regression, and any column that matters by itself.
  const bool drops_inputs = data.has_only_lists() && data.tags == 0 && data.loss.is_cross_entropy();
  return keys_of(drops_inputs ? vector_variants.front() : vector_variants.back(), data,
                 encodes_targets);
}

}  // namespace vnet
