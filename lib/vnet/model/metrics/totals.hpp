#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "vnet/model/metrics/ranking.hpp"

namespace vnet {

/// Rows count by their weights, which are 1 unless the totals are weighted.
struct ClassScore {
  double actual = 0;  ///< Rows of this class.
  double predicted = 0;
  double correct = 0;
  double gaps = 0;      ///< Of several labels: rows that do not say whether they have this one.
  double log_loss = 0;  ///< Where each row has one class: the sum of -ln p over the rows of this.

  // Each is 0 where it would divide by 0.
  [[nodiscard]] double precision() const { return predicted > 0 ? correct / predicted : 0; }
  [[nodiscard]] double recall() const { return actual > 0 ? correct / actual : 0; }
  [[nodiscard]] double f1() const { return correct > 0 ? 2 * correct / (actual + predicted) : 0; }
  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(actual); }
};

/// The sums behind every metric. Their size does not grow with the rows. Each task fills those
/// that its metrics need.
struct Totals {
  struct Errors {
    double rows = 0;  ///< That have this target.
    double squares = 0;
    double own = 0;  ///< The model's own loss, in the target's units.
    /// That loss for the naive prediction, if the model has one fitted to it. A series has two.
    std::array<double, 2> naive_own{};
    double excess = 0;  ///< The predictions less the actual values.
    double absolutes = 0;
    double relatives = 0;   ///< Each absolute error over its actual value, unless that is 0.
    double zeros = 0;       ///< Rows whose actual value is 0.
    double sizes = 0;       ///< The absolute actual values.
    double mean = 0;        ///< Of the actual values.
    double deviations = 0;  ///< Their squares about that mean.

    [[nodiscard]] std::size_t better_naive() const {
      return naive_own[1] > 0 && naive_own[1] < naive_own[0] ? 1 : 0;
    }
  };
  /// Actual and predicted places in an order: of the classes, or of small whole numbers.
  struct Grades {
    double rows = 0, actual = 0, predicted = 0;
    double squares = 0;       ///< Of both the actual and the predicted grades.
    double squared_gaps = 0;  ///< Between the two.
  };
  /// Rows by their actual and their predicted class.
  using Mistakes = std::map<std::pair<std::size_t, std::size_t>, std::size_t>;

  double rows = 0;
  double loss = 0;
  double right = 0;     ///< With several labels to a row, all must be.
  double log_loss = 0;  ///< The sum of -ln p over the true classes or labels.
  double brier = 0;     ///< The sum of the squared errors of the probabilities.
  double judged = 0;    ///< Rows of which it is known whether they have a duplicate in training.
  double duplicates = 0;
  double unknown = 0;               ///< Rows whose label is no class.
  double positive_probability = 0;  ///< Of two classes: its sum over the rows.
  Grades grades{};
  std::vector<ClassScore> classes{};
  std::vector<Errors> errors{};        ///< By target.
  std::optional<Mistakes> mistakes{};  ///< Counted only if present.

  // No sums, but what ranking the rows gave.
  RankScores ranked = RankScores::undefined();

  /// The rows that say whether they have a class.
  [[nodiscard]] double rows_for(std::size_t class_index) const {
    return rows - classes[class_index].gaps;
  }

  /// The sums of the other rows.
  [[nodiscard]] Totals without(const Totals& some) const;
};

}  // namespace vnet
