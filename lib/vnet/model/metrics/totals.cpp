#include "vnet/model/metrics/totals.hpp"

#include <algorithm>
#include <functional>

namespace vnet {

Totals Totals::without(const Totals& some) const {
  Totals rest{
      .rows = rows - some.rows,
      .loss = loss - some.loss,
      .right = right - some.right,
      .log_loss = log_loss - some.log_loss,
      .brier = brier - some.brier,
      .judged = judged - some.judged,
      .duplicates = duplicates - some.duplicates,
      .unknown = unknown - some.unknown,
      .positive_probability = positive_probability - some.positive_probability,
      .grades = {grades.rows - some.grades.rows, grades.actual - some.grades.actual,
                 grades.predicted - some.grades.predicted, grades.squares - some.grades.squares,
                 grades.squared_gaps - some.grades.squared_gaps},
      .classes = classes,
      .errors = errors,
      .ranked = ranked};
  for (std::size_t i = 0; i < some.classes.size(); ++i) {
    rest.classes[i].actual -= some.classes[i].actual;
    rest.classes[i].predicted -= some.classes[i].predicted;
    rest.classes[i].correct -= some.classes[i].correct;
    rest.classes[i].gaps -= some.classes[i].gaps;
    rest.classes[i].log_loss -= some.classes[i].log_loss;
  }
  for (std::size_t i = 0; i < some.errors.size(); ++i) {
    const Errors& gone = some.errors[i];
    Errors& sums = rest.errors[i];
    sums.squares = std::max(sums.squares - gone.squares, 0.0);
    sums.absolutes = std::max(sums.absolutes - gone.absolutes, 0.0);
    sums.relatives = std::max(sums.relatives - gone.relatives, 0.0);
    sums.rows -= gone.rows;
    sums.own -= gone.own;
    std::ranges::transform(sums.naive_own, gone.naive_own, sums.naive_own.begin(), std::minus{});
    sums.excess -= gone.excess;
    sums.zeros -= gone.zeros;
    sums.sizes -= gone.sizes;
    sums.mean += (sums.mean - gone.mean) * gone.rows / sums.rows;
    const double apart = gone.mean - sums.mean;  // Chan's formula, backwards
    sums.deviations = std::max(
        sums.deviations - gone.deviations - apart * apart * gone.rows * sums.rows / errors[i].rows,
        0.0);
  }
  return rest;
}

}  // namespace vnet
