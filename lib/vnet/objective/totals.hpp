#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "vnet/features/preprocessing.hpp"

namespace vnet {

/// The class that a row of probabilities is taken for.
[[nodiscard]] std::size_t decide_class(std::span<const double> probabilities,
                                       const Targets& targets, double threshold);

struct ClassScore {
  std::size_t actual = 0;  ///< Rows of this class.
  std::size_t predicted = 0;
  std::size_t correct = 0;

  // Each is 0 where it would divide by 0.
  [[nodiscard]] double precision() const;
  [[nodiscard]] double recall() const;
  [[nodiscard]] double f1() const;
};

/// The sums behind every metric that needs no ranking. Their size does not grow with the rows.
struct Totals {
  struct Errors {
    double squares = 0;
    double absolutes = 0;
    double mean = 0;        ///< Of the actual values.
    double deviations = 0;  ///< Their squares about that mean.
  };

  std::size_t rows = 0;
  std::size_t right = 0;  ///< With several labels to a row, all must be.
  double log_loss = 0;    ///< The sum of -ln p over the true classes or labels.
  std::vector<ClassScore> classes{};
  std::map<std::pair<std::size_t, std::size_t>, std::size_t>
      mistakes{};                ///< By actual and predicted.
  std::vector<Errors> errors{};  ///< By target.

  /// `truth` is the index of the class, or one value for each output.
  void add(std::span<const double> predicted, std::span<const double> truth, const Targets& targets,
           double threshold);
};

}  // namespace vnet
