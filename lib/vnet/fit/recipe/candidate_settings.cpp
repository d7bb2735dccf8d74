#include "vnet/fit/recipe/candidate_settings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "vnet/core/machine.hpp"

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
  double swap = 0;
  std::size_t number_width = 4;
  std::size_t category_width = 8;
  double embedding_rate = 1;
  std::size_t gain_rate = 10;
  double label_smoothing = 0;
  bool has_robust_loss = false;
  bool keeps_vectors = false;  // It has them for categories also beside their target encoding.
  // An ensemble averages away what its members overfit, so they may stop later than one alone.
  double tolerance = 0.03;
};

// clang-format off
constexpr TrialVariant small_variant{.width = 32, .length = 1, .muon_rate = 0.04, .momentum = 0.85, .adam_rate = 0.02, .decay = 0.01, .number_width = 3, .category_width = 4, .has_robust_loss = true, .keeps_vectors = true, .tolerance = 0};

// Labels are noisy, and most networks learn them by heart early in their schedule.
constexpr std::array<TrialVariant, 2> first_for_classes{{
    small_variant,
    {.width = 32, .blocks = 1, .length = 1, .muon_rate = 0.04, .momentum = 0.85, .adam_rate = 0.02, .decay = 0.1, .dropout = 0.1, .swap = 0.05, .number_width = 3, .category_width = 4, .gain_rate = 30, .tolerance = 0},
}};
constexpr std::array<TrialVariant, 3> later_for_classes{{
    {.blocks = 3, .length = 1.5, .momentum = 0.95, .steps = 3, .swap = 0.03},
    {.width = 32, .blocks = 3, .muon_rate = 0.03, .adam_rate = 0.012, .number_width = 3, .category_width = 4},
    {.width = 48, .blocks = 3, .length = 1, .muon_rate = 0.03, .adam_rate = 0.012, .decay = 0.03, .swap = 0.03, .number_width = 0},
}};

constexpr std::array<TrialVariant, 3> first_for_values{{
    small_variant,
    {.unit = Unit::relu, .width = 32, .muon_rate = 0.04, .momentum = 0.85, .adam_rate = 0.02, .number_width = 2, .category_width = 4, .embedding_rate = 0.5, .has_robust_loss = true},
    {.blocks = 3, .length = 1, .momentum = 0.95, .steps = 3, .decay = 0.03, .number_width = 0},
}};
constexpr std::array<TrialVariant, 1> later_for_values{{{.blocks = 3, .momentum = 0.95, .steps = 3}}};

// Only a time budget tries these.
constexpr std::array<TrialVariant, 13> further_variants{{
    {.length = 1.5, .dropout = 0.02, .number_width = 2, .embedding_rate = 0.5, .label_smoothing = 0.02, .has_robust_loss = true, .tolerance = 0.08},
    {.unit = Unit::relu, .decay = 0.02},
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
    {.width = 32, .length = 0.35, .decay = 0.3, .dropout = 0.1, .number_width = 2, .category_width = 4, .embedding_rate = 0.5, .keeps_vectors = true, .tolerance = 0},
    {.width = 32, .length = 0.35, .decay = 0.3, .dropout = 0.1, .number_width = 0, .category_width = 4, .keeps_vectors = true, .tolerance = 0},
    {.width = 48, .length = 0.7, .decay = 0.1, .dropout = 0.05, .number_width = 2, .category_width = 4, .keeps_vectors = true},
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
       {"category_width", encodes_targets && !setting.keeps_vectors ? 0 : setting.category_width},
       {"rate_factor", setting.embedding_rate * data.embedding_rate_factor}},
      setting.input_dropout > 0 ? Json{{"type", "Dropout"}, {"rate", setting.input_dropout}}
                                : Json{{"type", "Gain"}, {"rate_factor", setting.gain_rate}}};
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
  if (setting.swap > 0) keys["train"]["augment"]["swap"] = setting.swap;
  if (setting.label_smoothing > 0 && data.loss.is_cross_entropy())
    keys["loss"] = {{"label_smoothing", setting.label_smoothing}};
  if (setting.has_robust_loss && data.loss.type == LossKind::mean_squared_error)
    keys["loss"] = {{"type", "Huber"}, {"delta", 0.5}};
  return keys;
}

// Beyond these, a linear model leaves the embedded categories out.
constexpr std::size_t most_linear_levels = 200;
constexpr std::size_t most_linear_outputs = 256;

// A line through later times would go on without the check that a series' trend gets. And classes
// are seldom linear where there are rows enough to show it.
bool suits_linear_models(const TableOutline& data) {
  constexpr std::size_t most_rows_of_classes = 2'000;
  constexpr double solves = 10;
  constexpr double most_multiply_adds = 1e9;
  const bool has_classes = data.loss.is_cross_entropy();
  if (data.is_split_by_time || data.is_monotone || data.end.width > most_linear_outputs ||
      (has_classes ? data.rows > most_rows_of_classes
                   : data.loss.type != LossKind::mean_squared_error))
    return false;
  const std::size_t terms = data.numbers + data.elements + data.tags + data.categories +
                            std::min(data.levels, most_linear_levels);
  // Each of four fits at once copies its terms, and keeps some further values for each row.
  const auto bytes = static_cast<double>(4 * data.rows * (terms + 16) * sizeof(float));
  if (bytes > std::min(memory_limit() / 8, 2e8)) return false;
  const auto order = static_cast<double>(std::min(data.rows, terms));
  const double passes = has_classes || terms > data.rows ? solves : 1;
  return static_cast<double>(data.end.width.value_or(1)) * order * order *
             (passes * static_cast<double>(std::max(data.rows, terms)) + solves * order) <=
         most_multiply_adds;
}

Json linear_setting(const TableOutline& data, bool is_ard) {
  Json layers{{{"type", "Embedding"},
               {"number_width", 0},
               {"bins", data.bins},
               {"category_width", data.levels > most_linear_levels ? 0 : data.end.width.value()},
               {"unsquashed", true}}};
  if (data.has_only_lists()) layers.clear();
  add_output_layers(layers, data.end);
  return {{"layers", layers}, {"optimizer", {{"type", "Ridge"}, {"ard", is_ard}}}};
}

}  // namespace

TrialSettings settings_for(const TableOutline& data, TargetEncodingUse encoding) {
  using Variants = std::span<const TrialVariant>;
  const bool encodes_targets = encoding != TargetEncodingUse::none;
  const bool has_classes = data.loss.is_cross_entropy();
  TrialSettings settings;
  const auto add = [&](Variants some) {
    for (const TrialVariant& setting : some)
      settings.all.push_back(keys_of(setting, data, encodes_targets));
  };
  const Variants first = has_classes ? Variants(first_for_classes) : first_for_values;
  if (data.has_past) {
    add(std::span(forecasting_variants).first(data.numbers > 1 ? 3 : 2));
  } else if (data.has_long_vectors()) {
    add(vector_variants);
  } else {
    add(has_classes ? Variants(later_for_classes) : later_for_values);
    settings.in_second_round = settings.all.size();
    add(first);
  }
  // Counts of categories cannot tell whether target encoding beats vectors, so the trials do.
  if (encoding == TargetEncodingUse::tried) {
    for (const TrialVariant& setting : first.first(2))
      settings.all.emplace_back(keys_of(setting, data, false))["layers"][0]["statistics"] = false;
  }
  settings.has_linear = suits_linear_models(data);
  for (const bool is_ard : {false, true}) {
    if (settings.has_linear) settings.all.push_back(linear_setting(data, is_ard));
  }
  settings.tried_by_default = settings.all.size();
  add(further_variants);
  return settings;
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
