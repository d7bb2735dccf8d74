#include "vnet/fit/finish/interval_edges.hpp"

#include <cmath>

#include "vnet/data/features/encoder.hpp"

namespace vnet {
namespace {

constexpr double growth_for_a_range = 1.5;
constexpr double doubt_of_a_slope = 0.2;

// The slope of the predictions along one input.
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

// The inputs of a row whose numbers are all at one end of their ranges.
std::vector<float> inputs_at(double Feature::* end, std::span<const Feature> features,
                             const InputLayout& layout) {
  std::vector<double> values;
  for (const Feature& feature : features) values.push_back(feature.*end);
  std::vector<float> inputs(layout.width());
  encode_blocks(layout.blocks(), features, values, {}, inputs.data());
  return inputs;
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
  if (preprocessing.takes_images) return edges;
  const std::vector<Feature>& features = preprocessing.features;
  const InputLayout layout(preprocessing);
  const std::vector<float> low = inputs_at(&Feature::lowest, features, layout);
  const std::vector<float> high = inputs_at(&Feature::highest, features, layout);
  for (const PlacedBlock& placed : layout.blocks()) {
    const std::size_t first = placed.first;
    if (const auto* const trend = placed.as<block::Trend>()) {
      const double unit = doubt_of_a_slope * preprocessing.targets.columns.front().scaling.scale;
      add(first, 0, low[first], 1, unit * trend->slope_below);
      add(first + 1, 0, 0, 1, unit * trend->slope_above);
    } else if (placed.is<block::Scaled>() && !features[placed.feature].has_trend() &&
               !features[placed.feature].part) {
      add(first, low[first], high[first], high[first] - low[first], slope_along(known, first));
    }
  }
  return edges;
}

}  // namespace vnet
