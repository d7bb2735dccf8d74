#include <fmt/format.h>

#include "vnet/core/random.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/chart.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/point_groups.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/use/explain/explainer.hpp"

namespace vnet {

namespace {

// All other columns play as one, so the work does not grow with their number.
constexpr std::size_t most_players = 12;
constexpr std::size_t most_dependences = 6;
constexpr std::size_t orders_tried = 32;

// Each point is a row's value and its effect.
struct ColumnEffects {
  const Feature* feature;
  std::vector<Point> points{};
  double size = 0;  // the mean absolute effect
};

Players players_of(const std::vector<Feature>& features, const Importances& importances) {
  Players players;
  std::vector<std::size_t> others(features.size());
  std::iota(others.begin(), others.end(), 0);
  const std::vector<InputColumn> columns = input_columns(features);
  for (const auto& [name, harm] :
       std::span(importances.by_column)
           .first(std::min(importances.by_column.size(), most_players))) {
    players.push_back(features_of(*std::ranges::find(columns, name, &InputColumn::name)));
    for (const std::size_t feature : players.back()) std::erase(others, feature);
  }
  players.push_back(std::move(others));
  return players;
}

std::string level_name(const Feature& feature, double level) {
  if (level < 0) return "(unknown)";
  if (level >= static_cast<double>(feature.categories.size())) return "(rare)";
  const std::string& name = feature.categories[static_cast<std::size_t>(level)];
  return name.empty() ? "(missing)" : name;
}

// The levels that have enough rows for a mark. A group's `x` is its level.
std::vector<PointGroup> groups_by_level(const ColumnEffects& column) {
  std::map<double, std::vector<Point>> by_level;
  for (const Point& point : column.points) by_level[point.x].push_back(point);
  std::vector<PointGroup> groups;
  for (const auto& [level, points] : by_level) {
    if (points.size() >= fewest_rows_in_a_mark)
      groups.emplace_back(group_of(points)).mean.x = level;
  }
  return groups;
}

// Two groups at most: a number's lowest and highest third, or the levels that move the output most.
std::vector<PointGroup> outer_groups(const ColumnEffects& column) {
  std::vector<PointGroup> groups;
  if (column.feature->part) {
    groups = {group_of(column.points)};
  } else if (column.feature->is_categorical()) {
    groups = groups_by_level(column);
    std::ranges::stable_sort(groups, {}, [](const PointGroup& group) {
      return group.mean.y * static_cast<double>(group.rows);
    });
  } else {
    groups = groups_along_x(column.points, 3);
  }
  if (groups.size() > 2) groups.erase(groups.begin() + 1, groups.end() - 1);
  return groups;
}

// For each group, a bar over the middle of its effects, with a dot at their mean.
std::string strip(const Feature& feature, std::span<const PointGroup> groups, double reach) {
  const auto place = [reach](double effect) { return 300 + 292 * effect / reach; };
  std::string svg =
      R"(<svg class="strip" viewBox="0 0 600 26" preserveAspectRatio="none"><path class="guide" d="M300 0V26"/>)";
  std::string names;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::string colour = groups.size() == 1 ? "plain" : fmt::format("c{}", i);
    svg += fmt::format(
        R"(<path class="range {0}" d="M{1:.1f} {4}H{2:.1f}"/><path class="marks {0}" d="M{3:.1f} {4}h0"/>)",
        colour, place(groups[i].low), place(groups[i].high), place(groups[i].mean.y), 8 + 10 * i);
    if (feature.is_categorical())
      names += fmt::format(R"(<span class="{}">{}</span>)", colour,
                           html::name(level_name(feature, groups[i].mean.x)));
  }
  return svg + "</svg>" + (names.empty() ? "" : R"(<div class="ends">)" + names + "</div>");
}

std::string overview_card(std::span<const ColumnEffects> columns, const std::string& unit) {
  double reach = 1e-30;
  for (const ColumnEffects& column : columns) {
    for (const PointGroup& group : outer_groups(column))
      reach = std::max({reach, -group.low, group.high, std::abs(group.mean.y)});
  }
  Grid rows;
  for (const ColumnEffects& column : columns)
    rows.push_back({html::name(column.feature->column_name()), figure(column.size),
                    strip(*column.feature, outer_groups(column), reach)});
  return html::wide_card(
      "Effects",
      html::table({"column", "mean size", fmt::format("from −{0} to {0}", figure(reach))}, rows),
      fmt::format(
          R"(How far each column moves the output on {}; the unit is {}. A dot is the mean, and a bar holds 80% of the rows where a number is <span class="c0">low</span> or <span class="c1">high</span>. Two categories are named: those whose effects add up to the least and the most.)",
          counted(columns.front().points.size(), "row"), escape_markup(unit)));
}

std::string dependence_card(const ColumnEffects& column) {
  constexpr std::size_t most_groups = 12;
  const Feature& feature = *column.feature;
  std::vector<PointGroup> groups = groups_along_x(column.points, most_groups);
  if (groups.empty()) return "";
  for (PointGroup& group : groups) {
    if (feature.is_time()) group.mean.x = 1970 + group.mean.x / 365.2425;
  }
  return html::card("Effect of " + html::name(feature.name),
                    draw({feature.is_time() ? "year" : "value",
                          "effect",
                          {band_around(groups), line_of_means(groups)}}));
}

std::string category_card(const ColumnEffects& column) {
  constexpr std::size_t most_shown = 8;
  std::vector<PointGroup> levels = groups_by_level(column);
  std::ranges::stable_sort(levels, std::greater{}, &PointGroup::rows);
  Grid rows;
  std::size_t shown_rows = 0;
  for (const PointGroup& level : std::span(levels).first(std::min(levels.size(), most_shown))) {
    rows.push_back({html::name(level_name(*column.feature, level.mean.x)), figure(level.mean.y),
                    std::to_string(level.rows)});
    shown_rows += level.rows;
  }
  if (rows.empty()) return "";
  return html::card("Effect of " + html::name(column.feature->name),
                    html::table({"value", "mean effect", "rows"}, rows),
                    shown_rows < column.points.size() ? "The most common values." : "");
}

}  // namespace

std::string effect_cards(Runner& runner, const Rows& rows, const Importances& importances) {
  const ModelData& model = runner.model();
  const std::vector<Feature>& features = model.preprocessing.features;
  if (model.preprocessing.takes_images || model.preprocessing.background.empty() ||
      importances.by_column.empty() || rows->sample().rows.size() < fewest_rows_in_a_mark)
    return "";
  const Players players = players_of(features, importances);
  std::vector<ColumnEffects> columns;
  for (const auto& player : std::span(players).first(players.size() - 1))
    columns.push_back({&features[player.front()]});

  // One output for all rows, or their effects could not stand in one plot.
  const std::size_t output = model.targets().positive_class().value_or(0);
  const std::vector<Subject> background = background_of(Encoder(model.preprocessing));
  Explainer explainer(runner, background, {model.targets().output_names()[output], orders_tried},
                      players);
  constexpr std::size_t multiply_adds = 30'000'000'000;
  const RowList chosen = even_sample(
      rows->sample().rows,
      std::clamp<std::size_t>(
          multiply_adds / (orders_tried * players.size() * (parameter_count(runner.members()) + 1)),
          10, 250));
  for (const std::uint32_t row : chosen) {
    const Subject subject = subject_at(*rows->sample().data, row, features);
    const Explanation explanation = explainer.explain(subject);
    if (!std::isfinite(explanation.output - explanation.base)) return "";
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].points.push_back({subject.values[players[i].front()], explanation.effects[i]});
      columns[i].size += std::abs(explanation.effects[i]) / static_cast<double>(chosen.size());
    }
  }

  std::ranges::stable_sort(columns, std::greater{}, &ColumnEffects::size);
  std::string cards = overview_card(columns, unit_of(model.targets(), output));
  for (const ColumnEffects& column :
       std::span(columns).first(std::min(columns.size(), most_dependences))) {
    if (!column.feature->is_text() && !column.feature->part)
      cards += column.feature->is_numeric() ? dependence_card(column) : category_card(column);
  }
  return cards;
}

}  // namespace vnet
