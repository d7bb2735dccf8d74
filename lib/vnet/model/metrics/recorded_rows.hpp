#pragma once

#include <vector>

#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// Scored rows that outlive the model which predicted them.
class RecordedRows {
 public:
  void add(const ScoredRow& row) {
    width_ = row.prediction.size();
    values_.insert(values_.end(), row.prediction.begin(), row.prediction.end());
    values_.insert(values_.end(), row.observed.begin(), row.observed.end());
    values_.insert(values_.end(), row.naive.begin(), row.naive.end());
    observed_width_ = row.observed.size();
    rows_.push_back({{}, {}, row.loss, row.facts, row.exposure});
  }

  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  [[nodiscard]] ScoredRow operator[](std::size_t index) const {
    const std::size_t stride = values_.size() / size();
    const std::span own = std::span(values_).subspan(index * stride, stride);
    ScoredRow row = rows_[index];
    row.prediction = own.first(width_);
    row.observed = own.subspan(width_, observed_width_);
    row.naive = own.subspan(width_ + observed_width_);
    return row;
  }

  [[nodiscard]] Evaluation evaluate(const Targets& targets, const Thresholds& thresholds,
                                    Reference reference) const {
    Evaluation evaluation(targets, thresholds, reference);
    for (std::size_t i = 0; i < size(); ++i) evaluation.add((*this)[i]);
    return evaluation;
  }

 private:
  std::size_t width_ = 0, observed_width_ = 0;
  std::vector<double> values_;   // Each row has its prediction, its truth and any naive forecast.
  std::vector<ScoredRow> rows_;  // without their spans
};

}  // namespace vnet
