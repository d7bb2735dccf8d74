#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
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

/// In a model's file, this stands before the names of the interval model's tensors.
inline constexpr std::string_view intervals_prefix = "spread.";

/// Prediction intervals by conformalized quantile regression. A small network takes the model's
/// inputs and its predictions, and gives three quantiles of each target's error, which form a band.
/// The conformal scores of a calibration set then say by what factor the band must be scaled for
/// any level. All of it is on the scale of the target's transform.
struct IntervalModel {
  static constexpr std::array quantiles{0.05, 0.5, 0.95};
  /// The network's outputs are the asinh of errors, and are clamped to this.
  static constexpr float output_bound = 20;
  /// Each half of a band is at least so many of a target's `unit` wide.
  static constexpr double least_width = 0.01;

  /// This score marks a level for which a target has too few calibration rows.
  static constexpr float unsupported = std::numeric_limits<float>::max();

  struct OfTarget {
    Scaling prediction;
    double unit;  ///< Errors are measured in it.
    /// A calibration row's score is the factor at which its band just holds it. They are sorted.
    std::vector<float> conformal_scores{};
  };

  /// At a factor f, it holds the errors from `center - f * below` to `center + f * above`.
  struct Band {
    double center, below, above;

    [[nodiscard]] double conformal_score(double error) const {
      return std::max((error - center) / above, (center - error) / below);
    }
  };

  /// One input's range in training. A band grows by `rate` times itself for each unit beyond that.
  struct Edge {
    std::size_t input;
    float low, high, rate;
  };

  /// The input that is the logarithm of an exposure, and its usual range. A row beyond that range
  /// gets the band of the nearer end, times a power of the ratio of the two exposures.
  struct Exposure {
    /// Chance grows with the root of the exposure, and an error of the rate with all of it. The
    /// wider band is the safer one, which is the root's below the range.
    static constexpr double power_below = 0.5, power_above = 0.75;

    std::size_t input;
    float low, high;
  };

  std::string layers;  ///< They are given as JSON.
  Tensors tensors{};
  std::vector<OfTarget> targets{};
  TargetRange range{};  ///< The bounds are clamped to it.
  std::vector<Edge> edges{};
  std::optional<Exposure> exposure{};

  [[nodiscard]] std::vector<LayerSpec> layer_specs() const;
  /// It has fresh weights if there are no tensors yet.
  [[nodiscard]] Sequential network(const Preprocessing& preprocessing) const;

  [[nodiscard]] float input_for(double prediction, std::size_t target) const;
  /// Returns the factor on a row's bands, which is 1 unless an input is outside its training range.
  [[nodiscard]] double widening(std::span<const float> inputs) const;
  [[nodiscard]] Band band(std::span<const float> outputs, std::size_t target) const;

  [[nodiscard]] std::size_t calibration_rows() const {
    return targets.front().conformal_scores.size();
  }
  /// Returns the highest rank at which every target has a conformal score.
  [[nodiscard]] std::size_t highest_rank() const;
};

/// Adds its tensors, and returns the rest.
[[nodiscard]] Json write_intervals(const IntervalModel& intervals, Tensors& tensors);
[[nodiscard]] IntervalModel read_intervals(const Json& json, const TensorSource& tensors,
                                           const Preprocessing& preprocessing);

}  // namespace vnet
