#pragma once

#include <span>
#include <vector>

#include "vnet/metrics/ranking.hpp"
#include "vnet/objective/objective.hpp"

namespace vnet {

/// Predictions beside the truth of the same rows, which may come in any number of parts. The totals
/// are of all rows; so are the kept rows, unless `limit_memory` has thinned them.
class Evaluation {
 public:
  /// `objective` must outlive it.
  Evaluation(const Objective& objective, double threshold)
      : objective_(&objective), threshold_(threshold) {}

  /// Adds rows, one after another: their predictions, their truth as the objective observes it, and
  /// their mean loss.
  void add(std::span<const double> predictions, std::span<const double> observed, double loss);
  /// Keeps only a random sample of the rows, now and from now on, if all outgrow the memory limit.
  void limit_memory();

  [[nodiscard]] const Objective& objective() const { return *objective_; }
  [[nodiscard]] const Targets& targets() const { return objective_->targets(); }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] std::size_t rows() const { return totals_.rows; }
  [[nodiscard]] double loss() const { return loss_; }

  /// The rows that `predicted`, `actual` and `ranking` know.
  [[nodiscard]] std::size_t kept_rows() const { return predictions_.size() / width_; }
  [[nodiscard]] std::span<const double> prediction(std::size_t row) const {
    return {&predictions_[row * width_], width_};
  }
  [[nodiscard]] double predicted(std::size_t row, std::size_t output) const {
    return prediction(row)[output];
  }
  /// For a class, 1 if the row has it and else 0.
  [[nodiscard]] double actual(std::size_t row, std::size_t output) const {
    return objective_->actual({&observed_[row * observed_width_], observed_width_}, output);
  }

  /// Rows are the actual classes, and columns the predicted ones.
  [[nodiscard]] xt::xtensor<std::size_t, 2> confusion_matrix() const;
  [[nodiscard]] Ranking ranking(std::size_t class_index) const;
  /// Actual less predicted, at each of `shares`.
  [[nodiscard]] std::vector<double> residual_quantiles(std::size_t output,
                                                       std::span<const double> shares) const;

 private:
  void halve();

  const Objective* objective_;
  double threshold_;
  std::size_t width_ = objective_->width();
  std::size_t observed_width_ = objective_->observed_width();
  Totals totals_;
  double loss_ = 0;
  std::vector<double> predictions_, observed_;
  int halvings_ = 0;
};

}  // namespace vnet
