#include "vnet/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/report/layer_rows.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// More columns than this get counts instead of a line each.
constexpr std::size_t most_listed = 24;
constexpr std::size_t name_length = 32;

std::string details(const Feature& feature) {
  if (feature.part.is_tag())
    return fmt::format("{}: {}", counted(feature.part.list->size, "tag"),
                       shortened(join(feature.part.list->tags, ", "), 40));
  if (feature.part)
    return counted(feature.part.list->size, "number") +
           (feature.flags_gaps() ? "; gaps get a flag" : "");
  if (feature.is_text())
    return with_commas(feature.text_model().table().shape(0)) + " words, pairs and runs of letters";
  if (feature.is_categorical()) {
    std::vector<std::string> shown;
    for (const std::string& category : feature.categories)
      shown.push_back(category.empty() ? "(missing)" : category);
    return fmt::format(
        "{}{}{}: {}", feature.is_embedded() ? "embedded, " : "", counted(shown.size(), "value"),
        feature.rare.empty() ? "" : fmt::format(", and {} rare ones as one", feature.rare.size()),
        shortened(join(shown, ", "), 40));
  }
  const auto text = [&](double value) {
    return feature.is_time() ? date_text(value) : fmt::format("{:.6g}", value);
  };
  const std::vector<std::string> marks = feature.flagged_marks();
  const std::size_t codes = feature.get<block::Codes>().values.size();
  return (feature.lowest == feature.highest
              ? "always " + text(feature.lowest)
              : text(feature.lowest) + " to " + text(feature.highest)) +
         (feature.flags_gaps() ? "; gaps get " + text(feature.fill) + " and a flag" : "") +
         (marks.empty() ? "" : "; flags for " + quote_list(marks, 4)) +
         (codes == 0 ? "" : "; also read as " + counted(codes, "code"));
}

std::string describe_panel(const Preprocessing& preprocessing) {
  const Panel* const panel = preprocessing.panel();
  if (panel == nullptr) return "";
  std::vector<std::string> keys, followed, seasons;
  for (const SeriesKey& key : panel->keys) keys.push_back(preprocessing.features[key.feature].name);
  for (const Feature& feature : preprocessing.features) {
    if (feature.has_trend()) followed.push_back(feature.name);
  }
  for (const Season& season : panel->clock().seasons)
    seasons.push_back(season.goes_by_week ? "a year" : counted(season.slots, "step"));
  return fmt::format("series    {}{}, forecast {} ahead{}{}\n", with_commas(panel->series.size()),
                     keys.empty() ? "" : " by " + quote_list(keys),
                     counted(panel->horizon(), "step"),
                     seasons.empty() ? "" : "; seasons of " + join(seasons, ", "),
                     followed.empty() ? "" : "; following " + quote_list(followed));
}

std::string describe_left_out(const Schema& schema) {
  std::map<std::string, std::vector<std::string>> names_by_reason;
  for (const ColumnSpec& column : schema.columns) {
    if (column.is_unused()) names_by_reason[column.reason].push_back(column.name);
  }
  std::string text;
  for (const auto& [reason, names] : names_by_reason)
    text += fmt::format("left out  {}: {}\n", quote_list(names, 6), reason);
  return text;
}

std::string describe_schema(const Schema& schema) {
  Grid rows{{"name", "kind", "role", "origin", "reason"}};
  for (const ColumnSpec& column : shown_columns(schema))
    rows.push_back({shortened(column.name, name_length), column.kind_name(),
                    role_names(column.role), origin_names(column.origin), column.reason});
  return fmt::format("columns   {}\n{}", with_commas(rows.size() - 1), aligned(rows, 5));
}

std::string describe_target(const Prepared& prepared) {
  const Targets& targets = prepared.targets();
  if (targets.reconstructs) return "target    none, since the network reconstructs its inputs\n";
  std::string text = fmt::format("target    {}: {} ({})\n", quote_list(targets.names(), 6),
                                 targets.task_name(), prepared.task_reason);
  std::vector<std::string> ranges;
  for (const auto& [low, high] : prepared.target_ranges)
    ranges.push_back(fmt::format("{:.7g} to {:.7g}", low, high));
  if (!ranges.empty()) text += "range     " + shortened(join(ranges, ", "), 88) + '\n';
  if (targets.strata() == 1) return text;

  constexpr std::size_t most_classes = 12;
  const std::vector<std::size_t> counts = prepared.rows.train->count_strata(targets);
  std::vector<std::string> classes;
  for (std::size_t i = 0; i < counts.size() && counts.size() <= most_classes; ++i) {
    classes.push_back(fmt::format("{} {}{}", quote(targets.classes[i]), counts[i],
                                  i == targets.positive_class() ? " (positive)" : ""));
  }
  if (classes.empty()) {
    classes.push_back(fmt::format("{}, from {} to {}, with {} to {} rows each", counts.size(),
                                  quote(targets.classes.front()), quote(targets.classes.back()),
                                  std::ranges::min(counts), std::ranges::max(counts)));
  }
  return text + "classes   " + join(classes, ", ") + '\n';
}

}  // namespace

std::string describe_features(const Preprocessing& preprocessing, Listing listing) {
  std::vector<Feature> features = preprocessing.features;
  std::erase_if(features, [](const Feature& feature) { return feature.part.index > 0; });
  std::vector<std::string> counts;
  for (const std::string& kind : column_kind_names.all()) {
    const auto count = static_cast<std::size_t>(
        std::ranges::count(features, column_kind_names.parse(kind), &Feature::column_kind));
    const auto gaps = std::ranges::count_if(features, [&](const Feature& feature) {
      return column_kind_names(feature.column_kind()) == kind &&
             (feature.flags_gaps() || std::ranges::count(feature.categories, "") > 0);
    });
    if (count > 0)
      counts.push_back(
          (kind == "tags" ? counted(count, "list") + " of tags" : counted(count, kind)) +
          (gaps > 0 ? fmt::format(" ({} with gaps)", gaps) : ""));
  }
  const bool lists_each =
      features.size() <= most_listed || (listing == Listing::full && !preprocessing.takes_images);
  Grid rows;
  for (const Feature& feature : std::span(features).first(lists_each ? features.size() : 0)) {
    rows.push_back({shortened(feature.column_name(), name_length),
                    column_kind_names(feature.column_kind()), details(feature)});
  }
  const std::size_t encodings = preprocessing.count_target_encodings();
  return fmt::format("features  {}{}, as {}\n{}{}", join(counts, ", "),
                     encodings == 0 ? "" : " and " + counted(encodings, "target encoding"),
                     counted(preprocessing.width(), "input"), aligned(rows, 3),
                     describe_panel(preprocessing));
}

std::string describe_data(const Prepared& prepared, Listing listing) {
  std::string rows = counted(prepared.rows.train.size(), "training row");
  if (prepared.rows.validation)
    rows += ", " + counted(prepared.rows.validation.size(), "validation row");
  if (prepared.rows.test) rows += ", " + counted(prepared.rows.test.size(), "test row");
  const bool lists_schema = listing == Listing::full && !prepared.preprocessing.takes_images;
  return fmt::format("data      {}\n{}{}", rows,
                     lists_schema ? describe_schema(prepared.schema) : "",
                     describe_columns(prepared, listing));
}

std::string describe_columns(const Prepared& prepared, Listing listing) {
  return describe_features(prepared.preprocessing, listing) + describe_left_out(prepared.schema) +
         describe_target(prepared);
}

std::string describe_layers(Members& members) {
  Grid rows{{"", "layer", "inputs", "outputs", "parameters"}};
  for (const LayerRow& layer : layer_rows(members.front())) {
    rows.push_back({layer.index, layer.type + (layer.frozen ? " (frozen)" : ""),
                    std::to_string(layer.inputs), std::to_string(layer.outputs),
                    layer.parameters > 0 ? std::to_string(layer.parameters) : ""});
  }
  return fmt::format(
      "network   {}{}\n{}", counted(parameter_count(members), "parameter"),
      members.size() > 1
          ? fmt::format(", in {} members {}", members.size(),
                        are_alike(members) ? "of these layers" : "that differ; the first has")
          : "",
      aligned(rows, 2));
}

std::string describe_training(const Prepared& prepared) {
  if (!prepared.recipe.has_trials) return describe_training(prepared, prepared.spec);
  return fmt::format("trials    of several settings, on folds of the training rows, seed {}\n",
                     prepared.spec.training.seed);
}

std::string describe_training(const Prepared& prepared, const Spec& spec) {
  const Members networks = prepared.networks_for(spec);
  const std::vector<MemberSettings> members = members_of(spec);
  std::vector<std::pair<std::string, std::size_t>> kinds;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const TrainingOptions& training = members[i].training;
    const std::string kind = fmt::format(
        "{} with {} and {}, {}", widths_text(networks[i]), optimizer_names(training.optimizer.type),
        loss_names(training.loss.type), counted(training.epochs, "epoch"));
    const auto known =
        std::ranges::find(kinds, kind, [](const auto& entry) { return entry.first; });
    ++(known != kinds.end() ? *known : kinds.emplace_back(kind, 0)).second;
  }
  std::vector<std::string> lines;
  lines.reserve(kinds.size());
  for (const auto& [kind, count] : kinds)
    lines.push_back(members.size() > 1 ? counted(count, "network") + " of " + kind : kind);
  return fmt::format("training  {}, seed {}\n", join(lines, "\n          "), spec.training.seed);
}

Grid brief_score_grid(const Trained& trained) {
  if (trained.prepared->is_too_small_to_score) return {};
  const Targets& targets = trained.prepared->targets();
  const std::vector<Metric>& reported = trained.spec.metrics;
  std::vector<std::string> shown;
  for (const Metric metric : reported == metrics_for(targets) ? leading_metrics(targets) : reported)
    shown.push_back(metric_names(metric));
  for (const Requirement& gate : trained.spec.require) {
    const ScoreName name(gate.metric);
    // Rows without weights have only the bare name, and rows with weights mean it by `weighted_`.
    shown.insert(shown.end(), {name.base, name.bare()});
  }
  const auto is_hidden = [&](const std::string& name) {
    return std::ranges::count(shown, ScoreName(name).base) == 0;
  };
  Scores scores = trained.scores;
  std::erase_if(scores, [&](const auto& score) { return is_hidden(score.first); });
  Estimates estimates = trained.estimates;
  std::erase_if(estimates, [&](const Estimate& one) { return is_hidden(one.name); });
  return score_grid(scores, estimates);
}

}  // namespace vnet
