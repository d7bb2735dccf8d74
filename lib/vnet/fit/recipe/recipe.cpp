#include "vnet/fit/recipe/recipe.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/core/digest.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/data/targets/encoding.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/fit/prepare/series_plan.hpp"
#include "vnet/fit/recipe/candidate_settings.hpp"
#include "vnet/fit/recipe/image_recipe.hpp"
#include "vnet/fit/recipe/plain_recipe.hpp"
#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {

// docs/recipe.md states these rules.

namespace {

constexpr std::array network_keys{"layers", "hidden_layers", "loss",  "optimizer",
                                  "train",  "ensemble",      "folds", "members"};
constexpr std::array data_keys{"scale", "statistics", "target_range", "calendar", "unsquashed"};

Json recipe_keys_in(const Json& config) {
  Json keys = Json::object();
  for (const char* key : network_keys) {
    if (config.contains(key)) keys[key] = config[key];
  }
  for (const char* key : data_keys) {
    if (config.contains("data") && config["data"].contains(key))
      keys["data"][key] = config["data"][key];
  }
  return keys;
}

// Target encoding pays where much of what a row says is in columns of many codes.
bool is_rich_in_codes(const Table& table, const RowList& rows, bool case_sensitive) {
  constexpr std::size_t many = 200;
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  const auto coded = std::ranges::count_if(columns, [&](const Column* column) {
    if (column->may_be_codes) return distinct_numbers(*column, many).size() >= many;
    return column->feature_kind() == ColumnKind::category && column->cells.texts().size() >= many &&
           count_categories(*column, rows, case_sensitive).size() >= many;
  });
  return coded >= 2 && 4 * coded >= std::ssize(columns);
}

Json data_defaults(const RecipeJob& job) {
  const TargetRange range =
      natural_range(job.problem.targets, job.partition.truth, job.partition.split.train);
  Json json = Json::object();
  if (std::isfinite(range.min)) json["data"]["target_range"]["min"] = range.min;
  if (std::isfinite(range.max)) json["data"]["target_range"]["max"] = range.max;
  if (job.problem.data.split.by == SplitSpec::By::time) json["data"]["calendar"] = true;
  return json;
}

// What all settings share, around one of them.
Json recipe_around(const Json& setting, const TableOutline& data, bool encodes_targets) {
  Json recipe{{"data", {{"scale", "soft"}}},
              {"optimizer",
               {{"type", data.may_use_muon ? "Muon" : "AdamW"},
                {"beta_2", 0.95},
                {"schedule", {{"type", "cosine"}, {"warmup", 1}}}}},
              {"train",
               {{"average", 5},
                {"calibrate", data.loss.is_cross_entropy() || data.loss.has_log_link()},
                {"early_stopping", {{"metric", "val_loss"}}}}}};
  if (encodes_targets) recipe["data"]["statistics"] = true;
  recipe.merge_patch(setting);
  return recipe;
}

// The config's own Embedding says how columns are encoded, so it asks for all that any member may
// use.
Json with_full_embedding(Json setting) {
  setting["layers"][0].erase("category_width");
  return setting;
}

Recipe with_trials(const Config& config, const TableOutline& data, TargetEncodingUse encoding) {
  auto [settings, in_second_round, has_linear, tried_by_default] = settings_for(data, encoding);
  Json recipe = recipe_around(with_full_embedding(settings.front()), data,
                              encoding != TargetEncodingUse::none);
  recipe["train"].erase("augment");  // Every member would inherit it.
  if (has_linear) recipe["data"]["unsquashed"] = true;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    Json& setting = settings[i];
    remove_given_keys(setting, config.document());
    if (config.document().contains("loss")) setting.erase("loss");
    if (setting["layers"] == recipe["layers"]) setting.erase("layers");
    setting["seed"] = i;
  }
  std::vector<MemberSpec> all =
      read_spec(Config(Json{{"members", settings}}), layer_types()).members;
  const std::size_t trial_folds = TableOutline::is_small(data.rows) ? data.folds() : 2;
  for (Json& setting : std::span(settings).first(tried_by_default).subspan(in_second_round)) {
    for (std::size_t fold = data.folds() - trial_folds; fold < data.folds(); ++fold) {
      setting["fold"] = fold;
      recipe["members"].push_back(setting);
    }
  }
  return {config.with_defaults(recipe),
          {.has_trials = true, .settings = std::move(all), .in_second_round = in_second_round}};
}

Config fast_recipe(const Config& config, const TableOutline& data, bool encodes_targets) {
  Json setting = fast_setting(data, encodes_targets);
  // The model keeps the loss that its scores follow, and only its members train with another.
  Json member = Json::object();
  if (setting.contains("loss") && !config.document().contains("loss"))
    member["loss"] = setting["loss"];
  if (encodes_targets) member["layers"] = setting["layers"];
  setting.erase("loss");
  Json recipe = recipe_around(with_full_embedding(setting), data, encodes_targets);
  recipe["ensemble"] = 2;
  if (!member.empty()) recipe["members"].push_back(member);
  return config.with_defaults(recipe);
}

// A rough count, with room for the rows and for what follows the trials. It must not depend on the
// memory that happens to be free, or two runs could choose different recipes.
double bytes_of_trials(const TableOutline& data, std::size_t candidates) {
  constexpr std::size_t width = 64;
  constexpr std::size_t copies_of_a_weight = 8;
  constexpr double with_room = 2.4;
  const std::size_t outputs = data.end.width.value_or(1);
  const std::size_t values = data.numbers * std::max<std::size_t>(data.number_width(4), 1) +
                             8 * data.categories + data.elements + data.tags + 3 * width +
                             2 * outputs;
  const std::size_t floats = values * (width * copies_of_a_weight + 6 * data.batch_size()) +
                             outputs * data.rows / data.folds();
  return with_room * static_cast<double>(candidates * floats * sizeof(float));
}

// Into how many parts the training rows can be cut. They are counted only where they may be few.
std::size_t units_of(const RecipeJob& job, const TableOutline& data) {
  if (data.has_many_units && !data.has_few_rows()) return data.rows;
  const Problem& problem = job.problem;
  return job.partition.splitter.value().training_groups({problem.table->table, job.partition.truth,
                                                         problem.targets, problem.data,
                                                         job.spec.training.seed});
}

Recipe choose_recipe(const RecipeJob& job) {
  const Spec& spec = job.spec;
  const Table& table = job.problem.table->table;
  const std::size_t rows = job.partition.training_rows;
  TableOutline data(table, job.problem.targets, spec,
                    job.has_past ? rows * origins_for_a_row(rows) : rows);
  data.has_past = job.has_past;
  data.is_split_by_time = job.problem.data.split.by == SplitSpec::By::time;
  if (data.reconstructs) data.end.width = job.reconstructed;
  data.may_use_muon = data.has_long_vectors() ? names_muon(job.config.document())
                                              : allows_muon(job.config.document());
  const auto plain = [&](const Config& config) -> Recipe {
    return {config.with_defaults(plain_recipe(config, spec, data, units_of(job, data)))};
  };
  if (spec.recipe == RecipeChoice::first || data.reconstructs) return plain(job.config);

  const Config config = job.config.with_defaults(data_defaults(job));
  const bool counts_members = !config.document().value("ensemble", Json()).is_null();
  const bool is_open = data.has_many_units && spec.members.empty() && spec.hidden_layers.empty();
  const bool has_folds = data.is_table() && is_open;
  const auto encoding = [&] {
    if (spec.data.statistics.automatic == false ||
        !is_rich_in_codes(table, job.partition.split.train, spec.data.cells.case_sensitive))
      return TargetEncodingUse::none;
    return spec.data.statistics ? TargetEncodingUse::demanded : TargetEncodingUse::tried;
  };
  if (spec.recipe == RecipeChoice::fast && has_folds && (!counts_members || spec.ensemble > 1))
    return {fast_recipe(config, data, encoding() != TargetEncodingUse::none)};
  const bool holds_trials = job.may_hold_trials && is_open && !counts_members &&
                            data.fits_in_memory && spec.search.empty() &&
                            spec.training.epochs > 0 && spec.recipe == RecipeChoice::second;
  if (holds_trials && !job.needs_all_folds && suits_image_trials(table, config, data))
    return {config.with_defaults(image_recipe(data)), {.has_trials = true}};
  if (!holds_trials || !has_folds) return plain(config);

  Recipe recipe = with_trials(config, data, encoding());
  const double bytes = bytes_of_trials(data, recipe.config.document()["members"].size());
  if (bytes <= memory_limit()) return recipe;
  job.notes.notice(
      {Topic::resources},
      fmt::format("trials of several settings would need {:.0f} MB of memory, which is "
                  "over the limit, so this run trains as --fast does",
                  bytes / 1e6));
  return {fast_recipe(config, data, encoding() != TargetEncodingUse::none)};
}

}  // namespace

Recipe default_recipe(const RecipeJob& job, const ResolvedRecipe* earlier) {
  const Json& given = job.config.document();
  const std::string request = Digest()
                                  .add(compact_json(recipe_keys_in(given)))
                                  .add(compact_json(given.value("recipe", Json())))
                                  .hex();
  Recipe recipe = choose_recipe(job);
  if (earlier != nullptr && earlier->request == request) {
    recipe.config = job.config.with_defaults(Json::parse(earlier->keys));
    recipe.outcome.has_trials = earlier->has_trials;
  }
  recipe.outcome.request = request;
  return recipe;
}

Json recipe_keys_of(const Spec& spec) {
  return recipe_keys_in(write_spec(spec, SpecScope::config));
}

}  // namespace vnet
