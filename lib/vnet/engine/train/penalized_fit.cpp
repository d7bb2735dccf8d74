#include "vnet/engine/train/penalized_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vnet {
namespace {

using Values = std::vector<double>;

// Most of the work is done here, since this loop takes any vector width without changing a sum.
void add_multiple(std::span<double> to, double factor, std::span<const double> values) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * values[i];
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_lower_product(std::vector<Values>& sums, double factor, std::span<const double> values) {
  for (std::size_t i = 0; i < sums.size(); ++i)
    add_multiple(std::span(sums[i]).first(i + 1), factor * values[i], values);
}

void mirror_lower_half(std::vector<Values>& matrix) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) matrix[j][i] = matrix[i][j];
  }
}

// The matrix is positive definite, so Gauss-Jordan elimination needs no pivoting.
void invert(std::vector<Values>& matrix) {
  for (std::size_t pivot = 0; pivot < matrix.size(); ++pivot) {
    const double factor = 1 / std::exchange(matrix[pivot][pivot], 1);
    for (double& value : matrix[pivot]) value *= factor;
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      if (i != pivot) add_multiple(matrix[i], -std::exchange(matrix[i][pivot], 0), matrix[pivot]);
    }
  }
}

Values symmetric_times(const std::vector<Values>& matrix, std::span<const double> values) {
  Values product(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) add_multiple(product, values[i], matrix[i]);
  return product;
}

}  // namespace

PenalizedFit::PenalizedFit(const Array& design, std::span<const double> weights,
                           std::span<const double> responses)
    : is_wide_(design.shape(1) > design.shape(0)),
      means_(design.shape(1) + 1),
      values_(means_.size(), Values(is_wide_ ? weights.size() : means_.size())) {
  Values row(means_.size());
  const auto read = [&](std::size_t index) {
    std::copy_n(design.data() + index * design.shape(1), design.shape(1), row.begin());
    row.back() = responses[index];
  };
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i < weights.size() && total > 0; ++i) {
    read(i);
    add_multiple(means_, weights[i] / total, row);
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    read(i);
    add_multiple(row, -1, means_);
    if (!is_wide_) add_lower_product(values_, weights[i], row);
    for (std::size_t j = 0; is_wide_ && j < row.size(); ++j)
      values_[j][i] = std::sqrt(weights[i]) * row[j];
  }
  if (!is_wide_) mirror_lower_half(values_);
}

void PenalizedFit::solve_by_terms(std::span<const double> penalties, Solution& solution) const {
  const std::size_t terms = penalties.size();
  Rows inverse(values_.begin(), values_.end() - 1);
  for (std::size_t i = 0; i < terms; ++i) {
    inverse[i].pop_back();
    inverse[i][i] += penalties[i];
  }
  invert(inverse);
  solution.slopes = symmetric_times(inverse, values_.back());
  // Unlike the shorter formula, this one is not misled by an inexact inverse.
  Values residual = solution.slopes;
  residual.push_back(-1);
  solution.squared_error = std::max(dot(residual, symmetric_times(values_, residual)), 0.0);
  for (std::size_t i = 0; i < terms; ++i)
    solution.freedoms.push_back(1 - penalties[i] * inverse[i][i]);
}

// This is kernel ridge regression with a linear kernel.
void PenalizedFit::solve_by_rows(std::span<const double> penalties, Solution& solution) const {
  const std::size_t rows = values_.back().size();
  Rows inverse(rows, Values(rows));
  for (std::size_t i = 0; i < penalties.size(); ++i)
    add_lower_product(inverse, 1 / penalties[i], values_[i]);
  for (std::size_t i = 0; i < rows; ++i) inverse[i][i] += 1;
  mirror_lower_half(inverse);
  invert(inverse);
  const Values residuals = symmetric_times(inverse, values_.back());
  solution.squared_error = dot(residuals, residuals);
  for (std::size_t i = 0; i < penalties.size(); ++i) {
    const Values& column = values_[i];
    solution.slopes.push_back(dot(column, residuals) / penalties[i]);
    solution.freedoms.push_back(dot(column, symmetric_times(inverse, column)) / penalties[i]);
  }
}

PenalizedFit::Solution PenalizedFit::solve(std::span<const double> penalties) const {
  Solution solution;
  if (is_wide_) {
    solve_by_rows(penalties, solution);
  } else {
    solve_by_terms(penalties, solution);
  }
  for (double& freedom : solution.freedoms) freedom = std::clamp(freedom, 0.0, 1.0);
  solution.intercept = means_.back() - dot(solution.slopes, means_);
  return solution;
}

}  // namespace vnet
