#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/spec/spec.hpp"
#include "vnet/train/epoch.hpp"
#include "vnet/train/ranking.hpp"
#include "vnet/train/scorer.hpp"

// The metrics, as scikit-learn defines them.
namespace vnet {

[[nodiscard]] std::vector<Metric> fitting_metrics(const Targets& targets);

/// The names that `Evaluation::scores` gives, `loss` first.
[[nodiscard]] std::vector<std::string> score_names(const Targets& targets,
                                                   std::span<const Metric> metrics);

/// For a name with or without a prefix such as `val_`.
[[nodiscard]] bool higher_is_better(std::string_view score);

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

/// Predictions beside the truth of the same rows.
class Evaluation {
 public:
  /// `targets` must outlive it.
  Evaluation(const Targets& targets, Scored scored, const Samples& samples, double threshold);

  [[nodiscard]] const Targets& targets() const { return *targets_; }
  [[nodiscard]] std::size_t rows() const { return truth_.shape(0); }
  [[nodiscard]] double loss() const { return scored_.loss; }
  [[nodiscard]] double predicted(std::size_t row, std::size_t output) const {
    return scored_.predictions(row, output);
  }
  /// For a class, 1 if the row has it and else 0.
  [[nodiscard]] double actual(std::size_t row, std::size_t output) const;

  [[nodiscard]] Scores scores(std::span<const Metric> metrics) const;
  [[nodiscard]] double score(Metric metric) const;

  [[nodiscard]] std::vector<ClassScore> class_scores() const;
  /// Rows are the actual classes, and columns the predicted ones.
  [[nodiscard]] xt::xtensor<std::size_t, 2> confusion_matrix() const;
  [[nodiscard]] Ranking ranking(std::size_t class_index) const;
  /// Actual less predicted, at each of `shares`.
  [[nodiscard]] std::vector<double> residual_quantiles(std::size_t output,
                                                       std::span<const double> shares) const;

 private:
  [[nodiscard]] std::size_t decided(std::size_t row) const;
  [[nodiscard]] double accuracy() const;
  [[nodiscard]] double log_loss() const;
  [[nodiscard]] double over_classes(Metric metric) const;
  [[nodiscard]] double regression_score(Metric metric, std::size_t output) const;

  const Targets* targets_;
  Scored scored_;
  Truth truth_;
  double threshold_;
};

}  // namespace vnet
