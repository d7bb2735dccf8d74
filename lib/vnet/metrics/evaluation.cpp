#include "vnet/metrics/evaluation.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/core/random.hpp"
#include "vnet/table/statistics.hpp"

namespace vnet {
void Evaluation::add(std::span<const double> predictions, std::span<const double> observed,
                     double loss) {
  const std::size_t count = observed.size() / observed_width_;
  if (count == 0) return;
  if (rows() == 0) predictions_.reserve(predictions.size());
  loss_ += (loss - loss_) * (static_cast<double>(count) / static_cast<double>(rows() + count));
  for (std::size_t row = 0; row < count; ++row) {
    const std::span prediction = predictions.subspan(row * width_, width_);
    const std::span truth = observed.subspan(row * observed_width_, observed_width_);
    ++totals_.rows;
    objective_->tally(prediction, truth, threshold_, totals_);
    if (!survives(rows(), halvings_)) continue;
    predictions_.insert(predictions_.end(), prediction.begin(), prediction.end());
    observed_.insert(observed_.end(), truth.begin(), truth.end());
  }
}

void Evaluation::limit_memory() {
  const std::size_t row_bytes = (width_ + observed_width_ + 4) * sizeof(double);  // 4 to rank it
  while (kept_rows() > 1'000 && static_cast<double>(kept_rows() * row_bytes) > memory_limit() / 16)
    halve();
}

void Evaluation::halve() {
  const std::size_t count = kept_rows();
  for (auto* values : {&predictions_, &observed_}) {
    const std::size_t width = values->size() / count;
    std::size_t index = 0;
    // Counted on from the rows so far, so that each draw is a fresh one.
    std::erase_if(*values,
                  [&](double) { return !survives(rows() * (halvings_ + 2) + index++ / width, 1); });
  }
  ++halvings_;
}

xt::xtensor<std::size_t, 2> Evaluation::confusion_matrix() const {
  xt::xtensor<std::size_t, 2> counts = xt::zeros<std::size_t>({width_, width_});
  for (std::size_t i = 0; i < width_; ++i) counts(i, i) = totals_.classes[i].correct;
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
