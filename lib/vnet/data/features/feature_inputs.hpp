#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <string>

#include "vnet/data/features/bins.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"

// One value as the `Feature::width()` inputs of a network, which must be zero beforehand. The
// exporters state the same arithmetic.
namespace vnet {

/// Leaves the first layer room to add before a float overflows.
inline constexpr double largest_input = 1e30;

/// Keeps the logarithm of an exposure of 0 finite.
inline constexpr double least_exposure = 1e-20;

/// What stands in for a gap, or else the value.
[[nodiscard]] inline double filled(const Feature& feature, double value) {
  return std::isnan(value) ? feature.fill : value;
}

/// For a number or a date; NaN is a missing one. `position` is its place among any edges.
[[gnu::always_inline]] inline void encode_number(const Feature& feature, double value,
                                                 double position, float* inputs) {
  const bool missing = std::isnan(value);
  value = filled(feature, value);
  const double held = feature.is_held ? std::clamp(value, feature.lowest, feature.highest) : value;
  double scaled = std::clamp(feature.scaling.apply(held), -largest_input, largest_input);
  if (feature.soft_bound != 0) {
    const double ratio = scaled / feature.soft_bound;
    scaled /= std::sqrt(1 + ratio * ratio);
  }
  if (feature.is_exposure) scaled = std::log(std::max(scaled, least_exposure));
  *inputs++ = static_cast<float>(scaled);
  if (!feature.edges.empty()) *inputs++ = static_cast<float>(position);
  if (feature.kind == ColumnKind::date) {
    const DatePhases phases = phases_of(value);
    const std::array all{phases.year, phases.week, phases.day};
    for (const double phase : std::span(all).first(feature.cycles())) {
      *inputs++ = static_cast<float>(std::sin(2 * std::numbers::pi * phase));
      *inputs++ = static_cast<float>(std::cos(2 * std::numbers::pi * phase));
    }
    for (const CalendarPart part : feature.calendar) {
      inputs[level_of(part, value)] = 1;
      inputs += levels_of(part);
    }
  }
  if (feature.trend) {
    const double range = feature.highest - feature.lowest;
    for (const double past : {feature.trend_start() - value, value - feature.highest})
      *inputs++ = static_cast<float>(std::clamp(past / range, 0.0, TrendSlopes::reach));
  }
  if (missing && feature.flags_missing) *inputs = 1;
}

inline void encode_number(const Feature& feature, double value, float* inputs) {
  encode_number(feature, value,
                feature.edges.empty() ? 0 : position_among(feature.edges, filled(feature, value)),
                inputs);
}

/// The derivatives by the value of the inputs that `encode_number` writes, for a number that is
/// present. At the edge of a bin, they are those on its right.
inline void differentiate_number(const Feature& feature, double value, double* slopes) {
  const auto& [center, scale] = feature.scaling;
  const bool is_within = value >= feature.lowest && value <= feature.highest;
  const double ratio =
      feature.soft_bound == 0 ? 0 : feature.scaling.apply(value) / feature.soft_bound;
  if (feature.is_exposure) {
    *slopes = 1 / std::max(value, least_exposure * scale);
  } else if (scale != 0 && (is_within || !feature.is_held)) {
    *slopes = std::pow(1 + ratio * ratio, -1.5) / scale;
  }
  if (const std::vector<double>& edges = feature.edges; !edges.empty() && is_within) {
    const auto right = std::upper_bound(edges.begin() + 1, edges.end() - 1, value);
    slopes[1] = 1 / (*right - *(right - 1));
  }
  if (!feature.trend) return;
  const double range = feature.highest - feature.lowest;
  const auto is_on_slope = [&](double past) {
    return past > 0 && past < TrendSlopes::reach * range;
  };
  if (is_on_slope(feature.trend_start() - value)) slopes[feature.trend_input()] = -1 / range;
  if (is_on_slope(value - feature.highest)) slopes[feature.trend_input() + 1] = 1 / range;
}

/// `flag` is from `Feature::flag_of`.
inline void encode_mark(const Feature& feature, int flag, float* inputs) {
  if (flag >= 0) inputs[feature.width() - feature.marks.size() + flag] = 1;
}

/// `code` is below `Feature::codes()`, or -1 for an unknown category.
inline void encode_code(const Feature& feature, int code, float* inputs) {
  const int level = std::min(code, static_cast<int>(feature.categories.size()));
  if (feature.is_embedded_category) {
    *inputs = static_cast<float>(level);
  } else if (level >= 0) {
    inputs[level] = 1;
  }
}

/// The number or the level that inputs stand for, as far as floats still tell. NaN for a gap and
/// for free text, and -1 for an unknown category.
[[nodiscard]] inline double decode(const Feature& feature, const float* inputs) {
  if (feature.is_embedded_category) return *inputs;
  if (feature.kind == ColumnKind::category) {
    const float* const hot = std::find(inputs, inputs + feature.levels(), 1.0F);
    return hot == inputs + feature.levels() ? -1 : static_cast<double>(hot - inputs);
  }
  if (feature.text ||
      (feature.flags_missing && inputs[feature.width() - feature.marks.size() - 1] == 1))
    return missing_value;
  if (feature.is_exposure) return feature.scaling.undo(std::exp(*inputs));
  const double ratio = feature.soft_bound == 0 ? 0 : *inputs / feature.soft_bound;
  const float* const ends = inputs + feature.trend_input();
  const double beyond = feature.trend ? (ends[1] - (feature.is_series_time ? 0 : ends[0])) *
                                            (feature.highest - feature.lowest)
                                      : 0;
  return feature.scaling.undo(*inputs / std::sqrt(1 - ratio * ratio)) + beyond;
}

/// A number or a date, for people.
[[nodiscard]] inline std::string value_text(const Feature& feature, double value) {
  return feature.kind == ColumnKind::date ? date_text(value) : number_text(value);
}

}  // namespace vnet
