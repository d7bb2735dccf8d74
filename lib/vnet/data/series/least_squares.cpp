#include "vnet/data/series/least_squares.hpp"

#include <numeric>

namespace vnet {

void LeastSquares::add(std::span<const double> values, double target, double weight) {
  const auto value = [&](std::size_t i) { return i < terms_ ? values[i] : target; };
  for (std::size_t a = 0; a <= terms_; ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      products_[a * (terms_ + 1) + b] += weight * value(a) * value(b);
  }
}

std::vector<double> LeastSquares::solve(double ridge) const {
  std::vector<std::size_t> all(terms_);
  std::iota(all.begin(), all.end(), 0);
  return solve(ridge, all);
}

// The ridge makes the matrix positive definite, so Gauss-Jordan elimination needs no pivoting.
std::vector<double> LeastSquares::solve(double ridge, std::span<const std::size_t> chosen) const {
  const std::size_t count = chosen.size();
  std::vector<std::vector<double>> rows(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::size_t other : chosen) rows[i].push_back(product(chosen[i], other));
    rows[i].push_back(product(chosen[i], terms_));
    rows[i][i] += ridge;
  }
  for (std::size_t pivot = 0; pivot < count; ++pivot) {
    for (std::size_t i = 0; i < count; ++i) {
      const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
      for (std::size_t j = pivot; j <= count; ++j) rows[i][j] -= factor * rows[pivot][j];
    }
  }
  std::vector<double> coefficients(terms_);
  for (std::size_t i = 0; i < count; ++i) coefficients[chosen[i]] = rows[i].back() / rows[i][i];
  return coefficients;
}

double LeastSquares::error_of(std::span<const double> coefficients) const {
  double sum = product(terms_, terms_);
  for (std::size_t a = 0; a < terms_; ++a) {
    if (coefficients[a] == 0) continue;
    sum -= 2 * coefficients[a] * product(a, terms_);
    for (std::size_t b = 0; b < terms_; ++b)
      sum += coefficients[a] * coefficients[b] * product(a, b);
  }
  return sum;
}

}  // namespace vnet
