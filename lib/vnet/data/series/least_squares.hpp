#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace vnet {

/// The normal equations of a linear regression without an intercept, for a few dozen terms.
class LeastSquares {
 public:
  explicit LeastSquares(std::size_t terms) : terms_(terms), products_((terms + 1) * (terms + 1)) {}

  /// Only the first `terms` values count.
  void add(std::span<const double> values, double target, double weight);

  /// The coefficients of all terms, under a ridge that must be above 0.
  [[nodiscard]] std::vector<double> solve(double ridge) const;
  /// The same with only the chosen terms. The others get 0.
  [[nodiscard]] std::vector<double> solve(double ridge, std::span<const std::size_t> chosen) const;
  /// The weighted sum of the squared errors of these coefficients.
  [[nodiscard]] double error_of(std::span<const double> coefficients) const;

 private:
  // The target counts as one more term.
  [[nodiscard]] double product(std::size_t a, std::size_t b) const {
    return products_[std::max(a, b) * (terms_ + 1) + std::min(a, b)];
  }

  std::size_t terms_;
  std::vector<double> products_;
};

}  // namespace vnet
