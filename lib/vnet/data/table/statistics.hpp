#pragma once

#include <cmath>
#include <span>
#include <vector>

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

/// Chance hardly ever gives an effect of so many standard errors, even among hundreds of columns.
inline constexpr double beyond_chance = 3.6;

/// The mean and the standard deviation.
[[nodiscard]] Scaling standard_scaling(std::span<const double> values);

/// Pearson's, of two lists of one length. It is 0 if either is constant.
[[nodiscard]] double correlation(std::span<const double> a, std::span<const double> b);

/// The same in standard errors, of at least three pairs.
[[nodiscard]] double correlation_in_errors(std::span<const double> a, std::span<const double> b);

/// How clearly the rows of rising values thin out from their middle, in standard errors. Those of a
/// quantity do, while the rows of a class or a code are unrelated to its number.
[[nodiscard]] double thinning(std::span<const double> rows);

/// Whether distinct values end as amounts and prices do, in 0, 5 or 9, far more often than codes.
[[nodiscard]] bool are_round(std::span<const double> values);

/// Interpolated as NumPy does.
[[nodiscard]] double quantile(std::span<const double> values, double share);

/// All values, or 50,000 of them, since more would move no quantile that matters. Each stretch
/// gives one from a place of its own, so that rows which take turns are all met.
[[nodiscard]] std::vector<double> spread_sample(std::span<const double> values);

}  // namespace vnet
