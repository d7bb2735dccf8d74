#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/metrics/ranking.hpp"
#include "vnet/objective/totals.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/train/epoch.hpp"
#include "vnet/train/scorer.hpp"

// The metrics, as scikit-learn defines them.
namespace vnet {

[[nodiscard]] std::vector<Metric> fitting_metrics(const Targets& targets);

/// The names that `Evaluation::scores` gives, `loss` first.
[[nodiscard]] std::vector<std::string> score_names(const Targets& targets,
                                                   std::span<const Metric> metrics);

/// For a name with or without a prefix such as `val_`.
[[nodiscard]] bool higher_is_better(std::string_view score);

/// Predictions beside the truth of the same rows, which may come in any number of parts. Every
/// metric is of all rows. Only where they come in several parts and outgrow the memory limit are
/// those that rank rows, and the plots, of a random sample.
class Evaluation {
 public:
  /// `targets` must outlive it.
  Evaluation(const Targets& targets, double threshold)
      : targets_(&targets), threshold_(threshold) {}

  /// Adds a chunk's rows, together with those that the other ranks add in the same call.
  void add(const Scored& scored, const Chunk& chunk, Ranks& ranks = alone());
  void add(Scorer& scorer, const Rows& samples);

  [[nodiscard]] const Targets& targets() const { return *targets_; }
  [[nodiscard]] std::size_t rows() const { return totals_.rows; }
  [[nodiscard]] double loss() const { return loss_; }

  /// The rows that `predicted` and `actual` know.
  [[nodiscard]] std::size_t kept_rows() const { return predictions_.size() / targets_->width(); }
  [[nodiscard]] double predicted(std::size_t row, std::size_t output) const {
    return predictions_[row * targets_->width() + output];
  }
  /// For a class, 1 if the row has it and else 0.
  [[nodiscard]] double actual(std::size_t row, std::size_t output) const;

  [[nodiscard]] Scores scores(std::span<const Metric> metrics) const;
  [[nodiscard]] double score(Metric metric) const;

  [[nodiscard]] const std::vector<ClassScore>& class_scores() const { return totals_.classes; }
  /// Rows are the actual classes, and columns the predicted ones.
  [[nodiscard]] xt::xtensor<std::size_t, 2> confusion_matrix() const;
  [[nodiscard]] Ranking ranking(std::size_t class_index) const;
  /// Actual less predicted, at each of `shares`.
  [[nodiscard]] std::vector<double> residual_quantiles(std::size_t output,
                                                       std::span<const double> shares) const;

 private:
  [[nodiscard]] std::size_t truth_width() const {
    return targets_->picks_one_class() ? 1 : targets_->width();
  }
  void add_rows(std::span<const double> predictions, std::span<const double> truths);
  void halve();
  [[nodiscard]] double over_classes(Metric metric) const;
  [[nodiscard]] double regression_score(Metric metric, std::size_t output) const;

  const Targets* targets_;
  double threshold_;
  Totals totals_;
  double loss_ = 0;
  std::vector<double> predictions_, truths_;
  int halvings_ = 0;
};

}  // namespace vnet
