#pragma once

#include <span>
#include <vector>

#include "vnet/dataset/dataset.hpp"
#include "vnet/dataset/row_sketch.hpp"
#include "vnet/dataset/split.hpp"
#include "vnet/metrics/evaluation.hpp"
#include "vnet/objective/objective.hpp"

namespace vnet {

/// What a model keeps of its training rows, gathered as they are routed.
class Census {
 public:
  explicit Census(const Objective& objective)
      : objective_(&objective), sums_(objective.width()), weighted_sums_(objective.width()) {}

  /// The router, which now also counts. The census must outlive it.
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
