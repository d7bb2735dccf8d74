#pragma once

#include <span>
#include <vector>

#include "vnet/core/array.hpp"

namespace vnet {

/// A weighted least-squares problem with a free intercept, to be solved under several penalties. It
/// inverts a matrix of its terms or of its rows, whichever are fewer.
class PenalizedFit {
 public:
  struct Solution {
    std::vector<double> slopes;
    double intercept = 0;
    /// How far the rows decide each slope, and not its penalty: from 0 to 1.
    std::vector<double> freedoms;
    double squared_error = 0;
  };

  /// `design` has a row for each weight and each response, and a column for each term.
  PenalizedFit(const Array& design, std::span<const double> weights,
               std::span<const double> responses);

  /// Each term's penalty multiplies its squared slope, and must be above 0.
  [[nodiscard]] Solution solve(std::span<const double> penalties) const;

 private:
  using Rows = std::vector<std::vector<double>>;

  void solve_by_terms(std::span<const double> penalties, Solution& solution) const;
  void solve_by_rows(std::span<const double> penalties, Solution& solution) const;

  bool is_wide_;
  // In these, the response follows the terms as one more column.
  std::vector<double> means_;
  Rows values_;  // A wide problem keeps its centred columns, and any other their products.
};

}  // namespace vnet
