#include "vnet/metrics/evaluation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "vnet/core/machine.hpp"
#include "vnet/core/random.hpp"
#include "vnet/objective/truth.hpp"
#include "vnet/table/statistics.hpp"

namespace vnet {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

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

void Evaluation::add(Scorer& scorer, const Rows& samples) {
  const std::size_t chunks = samples.chunk_sizes().size();
  for (std::size_t index = 0; index < chunks; ++index) {
    const Chunk chunk = samples.load(index);
    if (index + 1 < chunks) samples.expect(index + 1);
    add(scorer.score(*chunk.data, chunk.rows), chunk, *samples.ranks);
    // Ranking a row takes about four more values.
    while (samples.spool && kept_rows() > 1'000 &&
           static_cast<double>(kept_rows() * (targets_->width() + truth_width() + 4) *
                               sizeof(double)) > memory_limit() / 16)
      halve();
  }
}

void Evaluation::add(const Scored& scored, const Chunk& chunk, Ranks& ranks) {
  const Truth& all = chunk.data->truth;
  std::vector<double> truths;
  truths.reserve(chunk.rows.size() * truth_width());
  for (const std::uint32_t row : chunk.rows) {
    if (targets_->picks_one_class()) truths.push_back(static_cast<double>(class_of(all, row)));
    if (!targets_->picks_one_class())
      std::copy_n(&all(row, 0), all.shape(1), std::back_inserter(truths));
  }
  std::size_t count = rows();
  for (const auto& [loss, more] :
       ranks.each(std::array{scored.loss, static_cast<double>(chunk.rows.size())})) {
    count += static_cast<std::size_t>(more);
    if (more > 0) loss_ += (loss - loss_) * (more / static_cast<double>(count));
  }
  const std::span predictions(scored.predictions.data(), scored.predictions.size());
  if (ranks.size() == 1) return add_rows(predictions, truths);
  const std::vector<double> all_predictions = ranks.concatenate(predictions);
  add_rows(all_predictions, ranks.concatenate<double>(truths));
}

void Evaluation::add_rows(std::span<const double> predictions, std::span<const double> truths) {
  if (rows() == 0) predictions_.reserve(predictions.size());
  for (std::size_t row = 0; row * truth_width() < truths.size(); ++row) {
    const std::span predicted = predictions.subspan(row * targets_->width(), targets_->width());
    const std::span truth = truths.subspan(row * truth_width(), truth_width());
    totals_.add(predicted, truth, *targets_, threshold_);
    if (!survives(rows(), halvings_)) continue;
    predictions_.insert(predictions_.end(), predicted.begin(), predicted.end());
    truths_.insert(truths_.end(), truth.begin(), truth.end());
  }
}

void Evaluation::halve() {
  const std::size_t count = kept_rows();
  for (auto* values : {&predictions_, &truths_}) {
    const std::size_t width = values->size() / count;
    std::size_t index = 0;
    // Counted on from the rows so far, so that each draw is a fresh one.
    std::erase_if(*values,
                  [&](double) { return !survives(rows() * (halvings_ + 2) + index++ / width, 1); });
  }
  ++halvings_;
}

double Evaluation::actual(std::size_t row, std::size_t output) const {
  if (!targets_->picks_one_class()) return truths_[row * truth_width() + output];
  return truths_[row] == static_cast<double>(output) ? 1 : 0;
}

xt::xtensor<std::size_t, 2> Evaluation::confusion_matrix() const {
  xt::xtensor<std::size_t, 2> counts =
      xt::zeros<std::size_t>({targets_->width(), targets_->width()});
  for (std::size_t i = 0; i < targets_->width(); ++i) counts(i, i) = totals_.classes[i].correct;
  for (const auto& [cell, count] : totals_.mistakes) counts(cell.first, cell.second) = count;
  return counts;
}

Ranking Evaluation::ranking(std::size_t class_index) const {
  std::vector<RankedRow> ranked(kept_rows());
  for (std::size_t row = 0; row < kept_rows(); ++row) {
    ranked[row] = {static_cast<float>(predicted(row, class_index)), actual(row, class_index) == 1};
  }
  return rank(std::move(ranked));
}

// The positive class's figure, or the plain mean over the classes for which there is one.
double Evaluation::over_classes(Metric metric) const {
  const std::vector<ClassScore>& counts = class_scores();
  std::vector<double> values;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (targets_->is_binary() && i != targets_->positive) continue;
    const ClassScore& count = counts[i];
    const bool always_counts = targets_->is_binary() || !targets_->picks_one_class();
    if (metric == Metric::auc) {
      if (const double area = area_under_roc(ranking(i)); !std::isnan(area)) values.push_back(area);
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
  const Totals::Errors& sums = totals_.errors[output];
  if (metric == Metric::rmse) return std::sqrt(sums.squares / count);
  if (metric == Metric::mae) return sums.absolutes / count;
  if (rows() < 2) return undefined;
  if (sums.deviations == 0) return sums.squares == 0 ? 1 : 0;
  return 1 - sums.squares / sums.deviations;
}

double Evaluation::score(Metric metric) const {
  if (targets_->form == TargetForm::values) {
    std::vector<double> by_output;
    for (std::size_t i = 0; i < targets_->width(); ++i)
      by_output.push_back(regression_score(metric, i));
    return mean_of(by_output);
  }
  if (metric == Metric::accuracy)
    return static_cast<double>(totals_.right) / static_cast<double>(rows());
  return metric == Metric::log_loss ? totals_.log_loss / static_cast<double>(rows() * truth_width())
                                    : over_classes(metric);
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
  for (std::size_t row = 0; row < kept_rows(); ++row) {
    const double residual = actual(row, output) - predicted(row, output);
    if (!std::isnan(residual)) residuals.push_back(residual);
  }
  std::vector<double> quantiles;
  for (const double share : shares)
    quantiles.push_back(residuals.empty() ? undefined : quantile(residuals, share));
  return quantiles;
}

}  // namespace vnet
