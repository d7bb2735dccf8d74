#include "vnet/data/features/fit_trends.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "vnet/data/features/time_trend.hpp"

namespace vnet {
namespace {

using Values = std::vector<double>;

// A line that is fitted by least squares.
struct Line {
  double slope = 0;
  double error = HUGE_VAL;  // This is the slope's standard error.
  double correlation = 0;
};

Line line_through(const Values& x, const Values& y, double from = -HUGE_VAL, double to = HUGE_VAL) {
  constexpr std::size_t fewest_rows = 8;
  Values xs, ys;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!(x[i] >= from && x[i] <= to) || std::isnan(y[i])) continue;
    xs.push_back(x[i]);
    ys.push_back(y[i]);
  }
  if (xs.size() < fewest_rows) return {};
  const Scaling across = standard_scaling(xs);
  const Scaling up = standard_scaling(ys);
  if (across.scale == 0) return {};
  const auto count = static_cast<double>(xs.size());
  double r = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) r += across.apply(xs[i]) * up.apply(ys[i]) / count;
  return {r * up.scale / across.scale,
          std::sqrt(std::max(1 - r * r, 0.0) / (count - 2)) * up.scale / across.scale, r};
}

// One column's share of the target, in a model that adds up such shares.
struct Effect {
  Values values;
  Values groups;  // A row's group is its number's bin, or its category's code.
  Values fitted = Values(values.size());

  // A line, and the mean of what that leaves in each group. Takes its share out of `rest`.
  void refit(Values& rest, bool is_numeric) {
    for (std::size_t i = 0; i < rest.size(); ++i) rest[i] += fitted[i];
    const double slope = is_numeric ? line_through(values, rest).slope : 0;
    std::map<double, std::pair<double, double>> sums;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      fitted[i] = std::isnan(values[i]) ? 0 : slope * values[i];
      auto& [sum, count] = sums[groups[i]];
      sum += rest[i] - fitted[i];
      ++count;
    }
    for (std::size_t i = 0; i < rest.size(); ++i) {
      const auto [sum, count] = sums[groups[i]];
      fitted[i] += count > 1 ? sum / count : 0;
      rest[i] -= fitted[i];
    }
  }
};

// Numbers are given as their place in the range, from 0 to 1.
Effect effect_of(const Feature& feature, Values values) {
  constexpr double bins = 10;
  if (!feature.is_numeric()) return {values, values};
  Values groups;
  for (double& value : values) {
    value = Scaling{feature.lowest, feature.highest - feature.lowest}.apply(value);
    groups.push_back(std::isnan(value) ? -1 : std::min(std::floor(value * bins), bins - 1));
  }
  return {std::move(values), std::move(groups)};
}

// The slope over half of the range if it is clear and both of its quarters have it too, or else 0.
double straight_slope(const Values& x, const Values& y, double from) {
  const Line whole = line_through(x, y, from, from + 0.5);
  const Line first = line_through(x, y, from, from + 0.25);
  const Line second = line_through(x, y, from + 0.25, from + 0.5);
  const double size = std::abs(whole.slope);
  const double doubt = std::sqrt(first.error * first.error + second.error * second.error);
  return size > 2 * doubt && std::abs(first.slope - second.slope) <= 0.2 * size + 2 * doubt
             ? whole.slope
             : 0;
}

Values scaled_targets(const Targets& targets, const Truth& truth, const RowList& rows) {
  Values values;
  for (const std::uint32_t row : rows)
    values.push_back(targets.columns.front().scaling.apply(targets.transformed(truth(row, 0))));
  return values;
}

// A slope against a monotone column's direction becomes 0.
void add_trend(Feature& feature, double below, double above) {
  const int sign = sign_of(feature.direction);
  feature.set_trend(sign * below > 0 ? 0 : below, sign * above < 0 ? 0 : above,
                    feature.is_series_time ? TrendExtent::whole_range : TrendExtent::beyond_range);
}

void add_number_trends(std::vector<Feature>& features, const Encoder& encoder, const Table& table,
                       const Truth& truth, const RowList& rows) {
  constexpr int sweeps = 5;
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  Values rest = scaled_targets(encoder.preprocessing().targets, truth, rows);
  std::vector<Effect> effects;
  for (std::size_t i = 0; i < features.size(); ++i)
    effects.push_back(effect_of(features[i], encoder.values_of(i, *columns[i], rows)));
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t i = 0; i < features.size(); ++i)
      effects[i].refit(rest, features[i].is_numeric());
  }

  const auto time = std::ranges::find_if(features, &Feature::is_series_time);
  for (std::size_t i = 0; i < features.size(); ++i) {
    Feature& feature = features[i];
    if (!feature.is_quantity() || feature.part || feature.is_series_time ||
        feature.highest == feature.lowest)
      continue;
    // A number that drifts with time may only stand in for it, and the time has its own trend.
    const bool drifts =
        time != features.end() &&
        std::abs(
            line_through(effects[time - features.begin()].values, effects[i].values).correlation) >
            0.5;
    Values own = rest;
    for (std::size_t row = 0; row < own.size(); ++row) own[row] += effects[i].fitted[row];
    const double below = drifts ? 0 : -straight_slope(effects[i].values, own, 0);
    const double above = drifts ? 0 : straight_slope(effects[i].values, own, 0.5);
    if (drifts || below != 0 || above != 0) add_trend(feature, below, above);
  }
}

}  // namespace

std::vector<Feature> with_trends(const Preprocessing& preprocessing, const Table& table,
                                 const Truth& truth, const RowList& rows) {
  // Among more columns, no one's own effect can be told from these rows.
  constexpr std::size_t most_columns = 100;
  constexpr std::size_t enough_rows = 4'000;
  std::vector<Feature> features = preprocessing.features;
  if (table.pixels || features.size() > most_columns) return features;
  const Encoder encoder(preprocessing);
  add_number_trends(features, encoder, table, truth, even_sample(rows, enough_rows));
  for (std::size_t i = 0; i < features.size(); ++i) {
    Feature& feature = features[i];
    if (!feature.is_series_time) continue;
    const double rise =
        (feature.highest - feature.lowest) *
        time_trend(encoder.values_of(i, *table.with_role(Role::feature)[i], rows),
                   scaled_targets(preprocessing.targets, truth, rows), feature.is_time());
    add_trend(feature, -rise, rise);
  }
  return features;
}

}  // namespace vnet
