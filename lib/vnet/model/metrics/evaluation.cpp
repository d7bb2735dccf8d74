#include "vnet/model/metrics/evaluation.hpp"

#include <algorithm>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/series/outlook.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
Evaluation::Evaluation(const Targets& targets, const Thresholds& thresholds, Reference reference)
    : targets_(&targets), thresholds_(thresholds), reference_(reference) {
  const std::size_t row_bytes =
      (width_ + observed_width_) * sizeof(double) + sizeof(Kept) + 2 * sizeof(RankedRow);
  most_kept_ =
      std::max<std::size_t>(static_cast<std::size_t>(memory_limit() / 12) / row_bytes, 1'000);
}

void Evaluation::expect(std::size_t rows) {
  const std::size_t room = std::min(kept_rows() + rows, most_kept_ + 1);
  predictions_.reserve(room * width_);
  observed_.reserve(room * observed_width_);
  kept_.reserve(room);
}

void Evaluation::tally(const ScoredRow& row, Weighing weighing, Totals& totals) const {
  const double weight = weighing == Weighing::equal ? 1 : row.facts.weight;
  if (!(weight > 0)) return;
  totals.rows += weight;
  // The back end takes the mean over all targets, with 0 for each that the row lacks.
  const auto known =
      std::ranges::count_if(row.observed, [](double value) { return !std::isnan(value); });
  totals.loss +=
      weight * row.loss * (static_cast<double>(row.observed.size()) / static_cast<double>(known));
  tally_row(*targets_, row.prediction, row.observed, thresholds_.of(row.facts), weight, totals);
  if (knows_naive_loss() && targets_->task() != Task::classification) {
    for (std::size_t kind = 0; kind < (row.naive.empty() ? 1 : naive_kinds); ++kind)
      tally_naive(*targets_, naive_of_kind(row, weighing, kind), row.observed, weight, kind,
                  totals);
  }
  if (reference_.trained == nullptr || !reference_.trained->can_tell(row.facts.fingerprint)) return;
  totals.judged += weight;
  if (reference_.trained->contains(row.facts.fingerprint)) totals.duplicates += weight;
}

void Evaluation::add(const ScoredRow& row) {
  tally(row, Weighing::equal, totals_);
  tally(row, Weighing::by_weight, weighted_);
  if (!survives(rows(), halvings_)) return;
  predictions_.insert(predictions_.end(), row.prediction.begin(), row.prediction.end());
  observed_.insert(observed_.end(), row.observed.begin(), row.observed.end());
  naive_.insert(naive_.end(), row.naive.begin(), row.naive.end());
  kept_.push_back({row.facts, row.loss, row.exposure});
  if (kept_rows() > most_kept_) halve();
}

void Evaluation::halve() {
  const auto thin = [this](auto& values, std::size_t width) {
    std::size_t index = 0;
    // Counted on from the rows so far, so that each draw is a fresh one.
    std::erase_if(values, [&](const auto&) {
      return !survives(rows() * (halvings_ + 2) + index++ / width, 1);
    });
  };
  thin(predictions_, width_);
  thin(observed_, observed_width_);
  thin(naive_, naive_width());
  thin(kept_, 1);
  ++halvings_;
}

std::vector<double> Evaluation::naive(Weighing weighing) const {
  if (reference_.naive != nullptr) return reference_.naive->of(weighing);
  const Totals& sums = totals(weighing);
  std::vector<double> means;
  means.reserve(width_);
  for (std::size_t i = 0; i < sums.classes.size(); ++i)
    means.push_back(sums.classes[i].actual / sums.rows_for(i));
  for (const Totals::Errors& errors : sums.errors) means.push_back(errors.mean);
  if (!means.empty()) means.resize(width_, means.back());
  return means;
}

std::vector<double> Evaluation::naive_for(const ScoredRow& row, Weighing weighing) const {
  const Totals& sums = totals(weighing);
  return naive_of_kind(row, weighing, sums.errors.empty() ? 0 : sums.errors.front().better_naive());
}

std::vector<double> Evaluation::naive_of_kind(const ScoredRow& row, Weighing weighing,
                                              std::size_t kind) const {
  std::vector<double> values = naive(weighing);
  for (double& value : values) value *= knows_naive_loss() ? row.exposure : 1;
  for (std::size_t i = 0; i < values.size() && !row.naive.empty(); ++i) {
    const double own = row.naive[kind * observed_width_ + std::min(i, observed_width_ - 1)];
    if (!std::isnan(own)) values[i] = own;
  }
  return values;
}

xt::xtensor<std::size_t, 2> Evaluation::confusion_matrix() const {
  xt::xtensor<std::size_t, 2> counts = xt::zeros<std::size_t>({width_, width_});
  for (std::size_t i = 0; i < width_; ++i)
    counts(i, i) = static_cast<std::size_t>(totals_.classes[i].correct);
  for (const auto& [cell, count] : totals_.mistakes.value())
    counts(cell.first, cell.second) = count;
  return counts;
}

std::vector<RankedRow> Evaluation::ranked_rows(std::size_t class_index, Weighing weighing) const {
  std::vector<RankedRow> ranked;
  ranked.reserve(kept_rows());
  for (std::size_t row = 0; row < kept_rows(); ++row) {
    const auto score = static_cast<float>(predicted(row, class_index));
    if (weight(row, weighing) > 0 && !std::isnan(actual(row, class_index)))
      ranked.push_back({.score = std::isnan(score) ? 0 : score,
                        .positive = actual(row, class_index) == 1,
                        .cluster = static_cast<std::uint16_t>(kept_[row].facts.cluster),
                        .weight = weight(row, weighing)});
  }
  return ranked;
}

std::vector<RankedValue> Evaluation::ranked_values(std::size_t target, Weighing weighing) const {
  std::vector<RankedValue> ranked;
  ranked.reserve(kept_rows());
  for (std::size_t row = 0; row < kept_rows(); ++row) {
    if (weight(row, weighing) > 0 && !std::isnan(actual(row, target) + predicted(row, target)))
      ranked.push_back({predicted(row, target), actual(row, target),
                        static_cast<std::uint16_t>(kept_[row].facts.cluster),
                        weight(row, weighing)});
  }
  return ranked;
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
    quantiles.push_back(residuals.empty() ? missing_value : quantile(residuals, share));
  return quantiles;
}

}  // namespace vnet
