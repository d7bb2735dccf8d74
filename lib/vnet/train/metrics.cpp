#include "vnet/train/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "vnet/data/statistics.hpp"
#include "vnet/data/targets.hpp"

namespace vnet {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double ratio(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double mean_of(const std::vector<double>& values) {
  return values.empty() ? undefined
                        : std::accumulate(values.begin(), values.end(), 0.0) /
                              static_cast<double>(values.size());
}

bool scored_by_output(const Targets& targets) {
  return targets.form == TargetForm::values && targets.columns.size() > 1;
}

}  // namespace

std::vector<Metric> fitting_metrics(const Targets& targets) {
  if (targets.form == TargetForm::values) return {Metric::rmse, Metric::mae, Metric::r2};
  return {Metric::accuracy, Metric::precision,         Metric::recall,  Metric::f1,
          Metric::auc,      Metric::average_precision, Metric::log_loss};
}

std::vector<std::string> score_names(const Targets& targets, std::span<const Metric> metrics) {
  std::vector<std::string> names{"loss"};
  for (const Metric metric : metrics) {
    names.push_back(metric_names(metric));
    if (!scored_by_output(targets)) continue;
    for (const Target& target : targets.columns)
      names.push_back(metric_names(metric) + "." + target.name);
  }
  return names;
}

bool higher_is_better(std::string_view score) {
  score = score.substr(0, score.find('.'));
  return !score.ends_with("loss") && !score.ends_with("rmse") && !score.ends_with("mae");
}

std::size_t decide_class(std::span<const double> probabilities, const Targets& targets,
                         double threshold) {
  if (targets.is_binary())
    return probabilities[targets.positive] >= threshold ? targets.positive : 1 - targets.positive;
  return static_cast<std::size_t>(std::ranges::max_element(probabilities) - probabilities.begin());
}

double ClassScore::precision() const { return ratio(correct, predicted); }
double ClassScore::recall() const { return ratio(correct, actual); }
double ClassScore::f1() const { return ratio(2 * correct, actual + predicted); }

Evaluation::Evaluation(const Targets& targets, Scored scored, const Samples& samples,
                       double threshold)
    : targets_(&targets), scored_(std::move(scored)), threshold_(threshold) {
  const Truth& all = samples.data->truth;
  truth_.resize({samples.rows.size(), targets.picks_one_class() ? 1 : all.shape(1)});
  for (std::size_t i = 0; i < samples.rows.size(); ++i) {
    if (targets.picks_one_class()) {
      truth_(i, 0) = static_cast<double>(class_of(all, samples.rows[i]));
    } else {
      std::copy_n(&all(samples.rows[i], 0), all.shape(1), &truth_(i, 0));
    }
  }
}

double Evaluation::actual(std::size_t row, std::size_t output) const {
  if (!targets_->picks_one_class()) return truth_(row, output);
  return class_of(truth_, row) == output ? 1 : 0;
}

std::size_t Evaluation::decided(std::size_t row) const {
  return decide_class({&scored_.predictions(row, 0), targets_->width()}, *targets_, threshold_);
}

std::vector<ClassScore> Evaluation::class_scores() const {
  std::vector<ClassScore> scores(targets_->classes.size());
  for (std::size_t row = 0; row < rows(); ++row) {
    if (targets_->picks_one_class()) {
      const std::size_t label = class_of(truth_, row);
      const std::size_t guess = decided(row);
      ++scores[label].actual;
      ++scores[guess].predicted;
      if (guess == label) ++scores[label].correct;
      continue;
    }
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const bool has = actual(row, i) == 1;
      const bool guessed = predicted(row, i) >= threshold_;
      scores[i].actual += has ? 1 : 0;
      scores[i].predicted += guessed ? 1 : 0;
      scores[i].correct += has && guessed ? 1 : 0;
    }
  }
  return scores;
}

xt::xtensor<std::size_t, 2> Evaluation::confusion_matrix() const {
  xt::xtensor<std::size_t, 2> counts =
      xt::zeros<std::size_t>({targets_->width(), targets_->width()});
  for (std::size_t row = 0; row < rows(); ++row) ++counts(class_of(truth_, row), decided(row));
  return counts;
}

Ranking Evaluation::ranking(std::size_t class_index) const {
  std::vector<RankedRow> ranked(rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    ranked[row] = {static_cast<float>(predicted(row, class_index)), actual(row, class_index) == 1};
  }
  return rank(std::move(ranked));
}

// With several labels to a row, all must be right.
double Evaluation::accuracy() const {
  std::size_t right = 0;
  for (std::size_t row = 0; row < rows(); ++row) {
    bool is_right = !targets_->picks_one_class() || decided(row) == class_of(truth_, row);
    for (std::size_t i = 0; i < targets_->width() && !targets_->picks_one_class(); ++i) {
      is_right = is_right && (predicted(row, i) >= threshold_) == (actual(row, i) == 1);
    }
    right += is_right ? 1 : 0;
  }
  return ratio(right, rows());
}

double Evaluation::log_loss() const {
  const auto surprise = [](double p) {
    return -std::log(std::max(p, std::numeric_limits<double>::epsilon()));
  };
  double sum = 0;
  for (std::size_t row = 0; row < rows(); ++row) {
    if (targets_->picks_one_class()) {
      sum += surprise(predicted(row, class_of(truth_, row)));
      continue;
    }
    for (std::size_t i = 0; i < targets_->width(); ++i) {
      sum += surprise(actual(row, i) == 1 ? predicted(row, i) : 1 - predicted(row, i));
    }
  }
  return sum / static_cast<double>(truth_.size());
}

// The positive class's figure, or the plain mean over the classes for which there is one.
double Evaluation::over_classes(Metric metric) const {
  const std::vector<ClassScore> counts = class_scores();
  std::vector<double> values;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (targets_->is_binary() && i != targets_->positive) continue;
    const ClassScore& count = counts[i];
    const bool always_counts = targets_->is_binary() || !targets_->picks_one_class();
    if (metric == Metric::auc) {
      if (count.actual > 0 && count.actual < rows()) values.push_back(area_under_roc(ranking(i)));
    } else if (metric == Metric::average_precision) {
      if (always_counts || count.actual > 0) values.push_back(average_precision(ranking(i)));
    } else if (always_counts || count.actual + count.predicted > 0) {
      values.push_back(metric == Metric::precision ? count.precision()
                       : metric == Metric::recall  ? count.recall()
                                                   : count.f1());
    }
  }
  return mean_of(values);
}

double Evaluation::regression_score(Metric metric, std::size_t output) const {
  const auto count = static_cast<double>(rows());
  double squares = 0;
  double absolutes = 0;
  std::vector<double> values(rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    values[row] = actual(row, output);
    const double error = values[row] - predicted(row, output);
    squares += error * error;
    absolutes += std::abs(error);
  }
  if (metric == Metric::rmse) return std::sqrt(squares / count);
  if (metric == Metric::mae) return absolutes / count;
  if (rows() < 2) return undefined;
  if (std::ranges::count(values, values.front()) == std::ssize(values)) return squares == 0 ? 1 : 0;
  const double deviation = standard_scaling(values).spread;
  return 1 - squares / count / (deviation * deviation);
}

double Evaluation::score(Metric metric) const {
  if (targets_->form == TargetForm::values) {
    std::vector<double> by_output;
    for (std::size_t i = 0; i < targets_->width(); ++i)
      by_output.push_back(regression_score(metric, i));
    return mean_of(by_output);
  }
  if (metric == Metric::accuracy) return accuracy();
  return metric == Metric::log_loss ? log_loss() : over_classes(metric);
}

Scores Evaluation::scores(std::span<const Metric> metrics) const {
  std::vector<double> values{loss()};
  for (const Metric metric : metrics) {
    values.push_back(score(metric));
    for (std::size_t i = 0; i < targets_->width() && scored_by_output(*targets_); ++i) {
      values.push_back(regression_score(metric, i));
    }
  }
  Scores named;
  for (std::string& name : score_names(*targets_, metrics))
    named.emplace_back(std::move(name), values[named.size()]);
  return named;
}

std::vector<double> Evaluation::residual_quantiles(std::size_t output,
                                                   std::span<const double> shares) const {
  std::vector<double> residuals;
  for (std::size_t row = 0; row < rows(); ++row) {
    const double residual = actual(row, output) - predicted(row, output);
    if (!std::isnan(residual)) residuals.push_back(residual);
  }
  std::vector<double> quantiles;
  for (const double share : shares)
    quantiles.push_back(residuals.empty() ? undefined : quantile(residuals, share));
  return quantiles;
}

}  // namespace vnet
