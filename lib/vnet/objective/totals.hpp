#pragma once

#include <map>
#include <utility>
#include <vector>

namespace vnet {

struct ClassScore {
  std::size_t actual = 0;  ///< Rows of this class.
  std::size_t predicted = 0;
  std::size_t correct = 0;

  // Each is 0 where it would divide by 0.
  [[nodiscard]] double precision() const { return share_of(correct, predicted); }
  [[nodiscard]] double recall() const { return share_of(correct, actual); }
  [[nodiscard]] double f1() const { return share_of(2 * correct, actual + predicted); }

 private:
  static double share_of(std::size_t part, std::size_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  }
};

/// The sums behind every metric that needs no ranking. Their size does not grow with the rows. An
/// objective fills those that its metrics need.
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
};

}  // namespace vnet
