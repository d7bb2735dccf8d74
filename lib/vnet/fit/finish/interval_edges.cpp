#include "vnet/fit/finish/interval_edges.hpp"

#include <cmath>

#include "vnet/data/features/feature_inputs.hpp"

namespace vnet {
namespace {

constexpr double growth_for_a_range = 1.5;
constexpr double doubt_of_a_slope = 0.2;

// Of the predictions along one input.
double slope_along(const KnownErrors& known, std::size_t input) {
  std::vector<double> values;
  for (std::size_t row = 0; row < known.predictions.size(); ++row)
    values.push_back(known.inputs(row, input));
  const Scaling scaling = standard_scaling(values);
  const double mean = standard_scaling(known.predictions).center;
  double sum = 0;
  for (std::size_t row = 0; row < values.size(); ++row)
    sum += scaling.apply(values[row]) * (known.predictions[row] - mean);
  return scaling.scale > 0 ? sum / static_cast<double>(values.size()) / scaling.scale : 0;
}

float scaled(const Feature& feature, double value) {
  std::vector<float> inputs(feature.width());
  encode_number(feature, value, inputs.data());
  return inputs.front();
}

}  // namespace

std::vector<IntervalModel::Edge> edges_for(const Preprocessing& preprocessing,
                                           const KnownErrors& known) {
  std::vector<IntervalModel::Edge> edges;
  const auto add = [&](std::size_t input, float low, float high, double range, double miss) {
    const auto rate =
        static_cast<float>(growth_for_a_range / range + std::abs(miss) / known.half_width);
    if (std::isfinite(rate)) edges.push_back({input, low, high, rate});
  };
  std::size_t next = 0;
  for (const Feature& feature : preprocessing.features) {
    const std::size_t first = std::exchange(next, next + feature.width());
    if (!feature.is_numeric() || preprocessing.takes_images) continue;
    if (const std::optional<TrendSlopes>& trend = feature.trend) {
      const double unit = doubt_of_a_slope * preprocessing.targets.columns.front().scaling.scale;
      add(first + feature.trend_input(), 0, feature.is_series_time ? 1 : 0, 1, unit * trend->below);
      add(first + feature.trend_input() + 1, 0, 0, 1, unit * trend->above);
    } else {
      const float low = scaled(feature, feature.lowest);
      const float high = scaled(feature, feature.highest);
      add(first, low, high, high - low, slope_along(known, first));
    }
  }
  return edges;
}

}  // namespace vnet
