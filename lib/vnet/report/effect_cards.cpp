#include <fmt/format.h>

#include "vnet/core/random.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/chart.hpp"
#include "vnet/report/markup.hpp"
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

Explainer::Players players_of(const std::vector<Feature>& features,
                              const Importances& importances) {
  Explainer::Players players;
  std::vector<std::size_t> others(features.size());
  std::iota(others.begin(), others.end(), 0);
  for (const auto& [name, harm] :
       std::span(importances.by_column)
           .first(std::min(importances.by_column.size(), most_players))) {
    players.push_back({static_cast<std::size_t>(std::ranges::find(features, name, &Feature::name) -
                                                features.begin())});
    std::erase(others, players.back().front());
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

std::map<double, std::vector<double>> effects_by_level(const ColumnEffects& column) {
  std::map<double, std::vector<double>> by_level;
  for (const auto& [level, effect] : column.points) by_level[level].push_back(effect);
  return by_level;
}

// The levels that lower the output most and raise it most, over all of their rows.
std::pair<double, double> outer_levels(const ColumnEffects& column) {
  std::vector<Point> totals;
  for (const auto& [level, effects] : effects_by_level(column))
    totals.push_back({level, std::accumulate(effects.begin(), effects.end(), 0.0)});
  const auto [lowest, highest] = std::ranges::minmax(totals, {}, &Point::y);
  return {lowest.x, highest.x};
}

// Where the lowest third of a number's values ends, and the highest begins.
std::pair<double, double> outer_thirds(const ColumnEffects& column) {
  std::vector<double> values;
  for (const Point& point : column.points) {
    if (column.feature->is_numeric() && std::isfinite(point.x)) values.push_back(point.x);
  }
  if (values.empty()) return {-HUGE_VAL, HUGE_VAL};
  return {quantile(values, 1.0 / 3), quantile(values, 2.0 / 3)};
}

// A dot for each row, whose colour tells of the column's value.
std::string strip(const ColumnEffects& column, double reach) {
  const bool is_category = column.feature->is_categorical();
  const auto [low, high] = is_category ? outer_levels(column) : outer_thirds(column);
  std::map<std::string_view, std::string> dots;
  Random jitter(0);
  for (const auto& [value, effect] : column.points) {
    const bool is_low = is_category ? value == low : value <= low && value < high;
    const bool is_high = is_category ? value == high : value >= high && value > low;
    const char* const colour = is_low ? "c0" : is_high ? "c1" : "plain";
    dots[colour] +=
        fmt::format("M{:.1f} {:.0f}h0", 300 + 292 * effect / reach, 4 + 14 * jitter.uniform());
  }
  std::string svg =
      R"(<svg class="strip" viewBox="0 0 600 22" preserveAspectRatio="none"><path class="guide" d="M300 0V22"/>)";
  for (const auto& [colour, path] : dots)
    svg += fmt::format(R"(<path class="dots {}" d="{}"/>)", colour, path);
  svg += "</svg>";
  if (!is_category) return svg;
  return svg +
         fmt::format(
             R"(<div class="ends"><span class="c0">{}</span><span class="c1">{}</span></div>)",
             html::name(level_name(*column.feature, low)),
             low == high ? "" : html::name(level_name(*column.feature, high)));
}

std::string overview_card(std::span<const ColumnEffects> columns, const std::string& unit) {
  double reach = 1e-30;
  for (const ColumnEffects& column : columns) {
    for (const Point& point : column.points) reach = std::max(reach, std::abs(point.y));
  }
  Grid rows;
  for (const ColumnEffects& column : columns)
    rows.push_back({html::name(column.feature->name), figure(column.size), strip(column, reach)});
  return html::wide_card(
      "Effects",
      html::table({"column", "mean size", fmt::format("from −{0} to {0}", figure(reach))}, rows),
      fmt::format(
          R"(How far each column moves the output on {}; the unit is {}. A number is <span class="c0">low</span> or <span class="c1">high</span>. Two categories are named: those whose effects add up to the least and the most.)",
          counted(columns.front().points.size(), "row"), escape_markup(unit)));
}

std::string dependence_card(const ColumnEffects& column) {
  const Feature& feature = *column.feature;
  const bool is_date = feature.is_time();
  Series dots{"", {}, Series::Style::dots};
  for (const auto& [value, effect] : column.points) {
    if (std::isfinite(value))
      dots.points.push_back({is_date ? 1970 + value / 365.2425 : value, effect});
  }
  std::vector<Point> sorted = dots.points;
  std::ranges::stable_sort(sorted, {}, &Point::x);
  // The curve joins the means of about a dozen runs of rows, and never parts equal values.
  Series curve{"", {}, Series::Style::line};
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    Point sum{0, 0};
    for (; end < sorted.size() &&
           (end <= first + sorted.size() / 12 ||
            sorted[end].x - sorted[end - 1].x <= 1e-6 * std::abs(sorted[end].x));
         ++end)
      sum = {sum.x + sorted[end].x, sum.y + sorted[end].y};
    curve.points.push_back(
        {sum.x / static_cast<double>(end - first), sum.y / static_cast<double>(end - first)});
  }
  return html::card("Effect of " + html::name(feature.name),
                    draw({is_date ? "year" : "value", "effect", {dots, curve}}));
}

std::string category_card(const ColumnEffects& column) {
  constexpr std::size_t most_shown = 8;
  const std::map<double, std::vector<double>> by_level = effects_by_level(column);
  std::vector<std::pair<double, std::vector<double>>> levels(by_level.begin(), by_level.end());
  std::ranges::stable_sort(levels, std::greater{},
                           [](const auto& level) { return level.second.size(); });
  Grid rows;
  for (const auto& [level, effects] :
       std::span(levels).first(std::min(levels.size(), most_shown))) {
    rows.push_back({html::name(level_name(*column.feature, level)),
                    figure(standard_scaling(effects).center), std::to_string(effects.size())});
  }
  return html::card("Effect of " + html::name(column.feature->name),
                    html::table({"value", "mean effect", "rows"}, rows),
                    levels.size() > most_shown ? "The most common values." : "");
}

}  // namespace

std::string effect_cards(Runner& runner, const Rows& rows, const Importances& importances) {
  const ModelData& model = runner.model();
  const std::vector<Feature>& features = model.preprocessing.features;
  if (model.preprocessing.takes_images || model.preprocessing.background.empty() ||
      importances.by_column.empty())
    return "";
  const Explainer::Players players = players_of(features, importances);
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
    if (!column.feature->is_text())
      cards += column.feature->is_numeric() ? dependence_card(column) : category_card(column);
  }
  return cards;
}

}  // namespace vnet
