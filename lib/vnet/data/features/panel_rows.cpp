#include "vnet/data/features/panel_rows.hpp"

#include <map>

namespace vnet {
namespace {

// Each of some features' numbers or codes in every row. The other features have empty lists.
std::vector<std::vector<double>> values_by_feature(std::span<const std::size_t> features,
                                                   const Table& table, const Encoder& encoder) {
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  std::vector<std::vector<double>> values(columns.size());
  for (const std::size_t i : features)
    values[i] = encoder.values_of(i, *columns[i], all_rows(table.rows));
  return values;
}

std::vector<double> followed_lines(const Table& table, std::span<const Feature> features) {
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  std::vector<double> sums(table.rows);
  for (std::size_t i = 0; i < features.size(); ++i) {
    const auto* const trend = features[i].find<block::Trend>();
    for (std::size_t row = 0; trend != nullptr && row < table.rows; ++row) {
      const auto [below, above] =
          trend->distances(columns[i]->is_missing(row) ? features[i].fill : columns[i]->value(row));
      sums[row] += below * trend->slope_below + above * trend->slope_above;
    }
  }
  return sums;
}

}  // namespace

void add_series(Panel& panel, const Table& table, const RowList& rows, const Encoder& encoder) {
  std::vector<std::size_t> listed;
  for (const SeriesKey& key : panel.keys) listed.push_back(key.feature);
  listed.insert(listed.end(), panel.constants.begin(), panel.constants.end());
  const auto values = values_by_feature(listed, table, encoder);
  const std::vector<Feature>& features = encoder.preprocessing().features;
  std::map<std::vector<double>, std::size_t> counts;
  std::vector<std::vector<double>> added;
  std::vector<double> key;
  for (const std::uint32_t row : rows) {
    if (panel.series_of([&](std::size_t i) { return values[i][row]; }) < panel.series.size())
      continue;
    key.clear();
    for (const SeriesKey& part : panel.keys) {
      const double value = values[part.feature][row];
      if (!std::isnan(value) && (value >= 0 || features[part.feature].is_numeric()))
        key.push_back(part.whole(value));
    }
    if (key.size() < panel.keys.size() || ++counts[key] != 2) continue;
    std::vector<double>& own = added.emplace_back();
    for (const std::size_t i : listed) own.push_back(values[i][row]);
  }
  // They go by their keys, so that the order of the file's rows does not matter.
  std::ranges::sort(added, [count = panel.keys.size()](const auto& one, const auto& other) {
    return std::ranges::lexicographical_compare(std::span(one).first(count),
                                                std::span(other).first(count));
  });
  std::ranges::move(added, std::back_inserter(panel.series));
  panel.index_series();
}

SeriesRows place_rows(const Panel& panel, const Table& table, const Truth& truth,
                      const Encoder& encoder) {
  const auto values = values_by_feature(panel.features(), table, encoder);
  const std::vector<const Column*> weights = table.with_role(Role::weight);
  const Targets& targets = encoder.preprocessing().targets;
  SeriesRows rows{.lines = followed_lines(table, encoder.preprocessing().features),
                  .values = std::vector<std::vector<double>>(panel.targets.size())};
  for (std::size_t row = 0; row < table.rows; ++row) {
    const auto value_of = [&](std::size_t i) { return values[i][row]; };
    rows.series.push_back(static_cast<std::uint32_t>(panel.series_of(value_of)));
    rows.steps.push_back(panel.step_of(value_of));
    rows.weights.push_back(
        weights.empty() || weights.front()->is_missing(row) ? 1 : weights.front()->value(row));
    for (std::size_t i = 0; i < rows.values.size(); ++i)
      rows.values[i].push_back(
          targets.columns[i].scaling.apply(targets.transformed(truth(row, i))) - rows.lines[row]);
  }
  return rows;
}

void write_naive_forecasts(const Outlook& outlook, const SeriesRows& rows, std::size_t row,
                           const TargetPast& past, const Targets& targets, std::size_t target,
                           double* naive) {
  // A mean of 0 would have an endless deviance, and any model all the skill.
  const double least = past.is_logarithmic ? outlook.figures[of_outlook::unit] / 2 : -HUGE_VAL;
  const std::array values = outlook.naive_at(rows.steps[row], past.smoothing.clock);
  for (std::size_t kind = 0; kind < naive_kinds; ++kind)
    naive[kind * targets.columns.size() + target] = targets.untransformed(
        targets.columns[target].scaling.undo(std::max(values[kind] + rows.lines[row], least)));
}

}  // namespace vnet
