#include "vnet/fit/strategies/search_space.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tuple>

#include "vnet/core/error.hpp"
#include "vnet/core/random.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

std::vector<std::string> half_to_double(std::size_t value) {
  return {std::to_string(std::max<std::size_t>(value / 2, 1)), std::to_string(value),
          std::to_string(2 * value)};
}

void add_layer_axes(const Spec& spec, Search& search) {
  std::vector<std::string> rates;
  std::vector<std::string> widths;
  std::size_t widest = 0;
  bool widths_are_free = !spec.init_from;
  for (std::size_t i = 0; i < spec.layers.size(); ++i) {
    const LayerSpec& layer = spec.layers[i];
    const auto path = [i](std::string_view key) { return fmt::format("layers.{}.{}", i, key); };
    const LayerTraits traits = traits_of(layer.type);
    if (!traits.dropout_key.empty()) rates.push_back(path(traits.dropout_key));
    if (traits.embeds_columns && !spec.init_from) {
      search.push_back(
          {.paths = path("bins"), .low = 4, .high = 128, .logarithmic = true, .whole = true});
      search.push_back({.paths = path("rate_factor"), .low = 0.1, .high = 10, .logarithmic = true});
    }
    if (!layer.layers.empty() || (i > 0 && layer.has(traits.fan_in_key))) widths_are_free = false;
    if (traits.is_affine() && end_of(std::span(spec.layers).subspan(i + 1)).width) {
      widths.push_back(path(traits.fan_out_key));
      widest = std::max<std::size_t>(widest, layer.whole(traits.fan_out_key));
    }
  }
  if (!rates.empty()) search.push_back({.paths = join(rates, ","), .low = 0, .high = 0.5});
  if (widths_are_free && !widths.empty())
    search.push_back({join(widths, ","), half_to_double(widest)});
}

}  // namespace

Search built_in_search(const Spec& spec) {
  const OptimizerOptions& optimizer = spec.training.optimizer;
  if (optimizer.type == OptimizerKind::ridge) return {{"optimizer.ard", {"false", "true"}}};
  const double rate = std::max(optimizer.base_rate(), 1e-6);
  // AdamW's decay is relative to the rate; the others add it to the gradient.
  const double most_decay =
      optimizer.type == OptimizerKind::adamw || optimizer.type == OptimizerKind::muon ? 1 : 0.01;
  Search search{
      {.paths = "optimizer.learning_rate", .low = rate / 5, .high = rate * 5, .logarithmic = true},
      {.paths = "optimizer.weight_decay",
       .low = most_decay / 1000,
       .high = most_decay,
       .logarithmic = true}};
  if (spec.training.batch_size != full_batch)
    search.push_back({"train.batch_size", half_to_double(spec.training.batch_size)});
  add_layer_axes(spec, search);
  return search;
}

TrialValues draw_trial(const Search& search, std::uint64_t seed, std::size_t index) {
  TrialValues values;
  if (index == 0) return values;
  Random random(derive_seed(seed, SeedUse::trial, index));
  for (const SearchAxis& axis : search)
    values.emplace_back(axis.paths, compact_json(axis.draw(random)));
  return values;
}

Config with_values(Config config, const TrialValues& values) {
  for (const auto& [paths, value] : values) {
    for (const std::string& path : SearchAxis{paths}.each_path())
      config = config.with(path, Json::parse(value));
  }
  return config;
}

void check_search(const Spec& spec) {
  if (spec.search.empty()) return;
  try {
    const Config resolved(write_spec(spec, SpecScope::config));
    std::ignore = read_spec(with_values(resolved, draw_trial(spec.search, spec.training.seed, 1)),
                            layer_types());
  } catch (const Error& error) {
    throw error.within("search");
  }
}

std::string values_text(const TrialValues& values) {
  std::vector<std::string> parts;
  for (const auto& [paths, value] : values) {
    const std::vector<std::string> all = SearchAxis{paths}.each_path();
    parts.push_back(fmt::format("{}{}={}", all.front(), all.size() > 1 ? ",…" : "", value));
  }
  return parts.empty() ? "the config as it is" : join(parts, " ");
}

}  // namespace vnet
