#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/use/predict/row_format.hpp"

namespace vnet {

struct PredictionStyle {
  RowStyle rows{};
  bool probabilities = false;
  double threshold = 0.5;
};

/// The columns of output that a prediction fills. Several threads may share one.
class PredictionFormat {
 public:
  /// `targets` must outlive it.
  PredictionFormat(const Targets& targets, const PredictionStyle& style);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  void append(std::span<const double> prediction, RowFormat::Row& row) const;

  [[nodiscard]] std::vector<std::string> interval_names() const;
  /// One for each target.
  void append(std::span<const Interval> intervals, RowFormat::Row& row) const;

 private:
  [[nodiscard]] bool suits_floats(std::size_t output) const;

  const Targets* targets_;
  PredictionStyle style_;
  std::vector<std::string> names_;
  std::vector<RowText> labels_;
};

}  // namespace vnet
