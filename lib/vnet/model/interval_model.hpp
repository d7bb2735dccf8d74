#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/tensor_source.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/layer_spec.hpp"

namespace vnet {

/// What stands before the names of an interval model's tensors in a model's file.
inline constexpr std::string_view intervals_prefix = "spread.";

/// How far off a regression's predictions are, row by row. A small network takes the model's inputs
/// and its predictions, and gives three quantiles of each target's error. Rows that it has not seen
/// say how far its band must be stretched for any level. All of it is on the scale of the target's
/// transform.
struct IntervalModel {
  static constexpr std::array quantiles{0.05, 0.5, 0.95};
  /// The network's outputs are the asinh of errors, and count up to this.
  static constexpr float output_bound = 20;
  /// Of either half of a band, in units.
  static constexpr double least_width = 0.01;

  /// The stretch at a level that a target has too few rows for.
  static constexpr float unsupported = std::numeric_limits<float>::max();

  struct OfTarget {
    Scaling prediction;
    double unit;  ///< Of errors.
    /// For each calibration row, the stretch at which its band just holds it. Rising.
    std::vector<float> stretches{};
  };

  /// Errors from `center - stretch * below` to `center + stretch * above`.
  struct Band {
    double center, below, above;

    [[nodiscard]] double stretch_to(double error) const {
      return std::max((error - center) / above, (center - error) / below);
    }
  };

  /// One input's range in training. A band grows by `rate` times itself for each unit beyond that.
  struct Edge {
    std::size_t input;
    float low, high, rate;
  };

  std::string layers;  ///< As JSON.
  Tensors tensors{};
  std::vector<OfTarget> targets{};
  TargetRange range{};  ///< That bounds keep to.
  std::vector<Edge> edges{};

  [[nodiscard]] std::vector<LayerSpec> layer_specs() const;
  /// With fresh weights if there are no tensors yet.
  [[nodiscard]] Sequential network(const Preprocessing& preprocessing) const;

  [[nodiscard]] float input_for(double prediction, std::size_t target) const;
  /// The factor on a row's bands: 1, unless some input is beyond its edge.
  [[nodiscard]] double widening(std::span<const float> inputs) const;
  [[nodiscard]] Band band(std::span<const float> outputs, std::size_t target) const;

  [[nodiscard]] std::size_t calibration_rows() const { return targets.front().stretches.size(); }
  /// The last among the calibration rows for which every target has a stretch.
  [[nodiscard]] std::size_t highest_rank() const;
};

/// Adds its tensors, and returns the rest.
[[nodiscard]] Json write_intervals(const IntervalModel& intervals, Tensors& tensors);
[[nodiscard]] IntervalModel read_intervals(const Json& json, const TensorSource& tensors,
                                           const Preprocessing& preprocessing);

}  // namespace vnet
