#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/model/metrics/estimates.hpp"
#include "vnet/data/targets/objective.hpp"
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
  /// `objective` must outlive it.
  PredictionFormat(const Objective& objective, const PredictionStyle& style);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  void append(std::span<const double> prediction, RowFormat::Row& row) const;

  [[nodiscard]] std::vector<std::string> interval_names() const;
  /// One for each target.
  void append(std::span<const Interval> intervals, RowFormat::Row& row) const;

 private:
  [[nodiscard]] bool suits_floats(std::size_t output) const;

  const Objective* objective_;
  PredictionStyle style_;
  std::vector<std::string> names_;
  std::vector<RowText> labels_;
};

}  // namespace vnet
