#pragma once

#include <span>
#include <vector>

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/row_sketch.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/data/targets/objective.hpp"

namespace vnet {

/// What a model keeps of its training rows, gathered as they are routed.
class TrainingSummary {
 public:
  explicit TrainingSummary(const Objective& objective)
      : objective_(&objective), sums_(objective.width()), weighted_sums_(objective.width()) {}

  /// The router, which now also counts. The summary must outlive it.
  [[nodiscard]] Router counting(Router router);

  [[nodiscard]] Naive naive() const;
  [[nodiscard]] const RowSketch& trained() const { return trained_; }

 private:
  void add(const Dataset& data, std::span<const std::size_t> parts);

  const Objective* objective_;
  std::vector<double> sums_, weighted_sums_;
  double rows_ = 0;
  double weight_ = 0;
  RowSketch trained_;
};

}  // namespace vnet
