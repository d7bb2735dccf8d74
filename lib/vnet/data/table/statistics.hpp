#pragma once

#include <cmath>
#include <span>

struct Scaling {
  double center = 0;
  double scale = 1;  ///< 0 for a column that was constant, which then always gives 0.

  [[nodiscard]] double apply(double value) const {
    return scale == 0 ? 0 : (value - center) / scale;
  }
  [[nodiscard]] double undo(double scaled) const { return scaled * scale + center; }
  /// A float cannot tell apart values such as 1700000000.25 and 1700000000.75.
  [[nodiscard]] bool suits_floats() const { return std::abs(center) <= 100 * scale; }
  bool operator==(const Scaling&) const = default;
};

// The values must not be empty, and for a quantile none may be NaN.
namespace vnet {

/// The mean and the standard deviation.
[[nodiscard]] Scaling standard_scaling(std::span<const double> values);

/// Pearson's, of two lists of one length. It is 0 if either is constant.
[[nodiscard]] double correlation(std::span<const double> a, std::span<const double> b);

/// Interpolated as NumPy does.
[[nodiscard]] double quantile(std::span<const double> values, double share);

}  // namespace vnet
