#pragma once

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/row_sketch.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// What a model and a checkpoint keep of the training file's rows, gathered a block at a time.
class TrainingSummary {
 public:
  /// The targets must outlive it.
  explicit TrainingSummary(const Targets& targets)
      : targets_(&targets), sums_(targets.width()), weighted_sums_(targets.width()) {}

  void add(const Dataset& data, std::span<const std::size_t> parts);

  [[nodiscard]] Naive naive() const;
  [[nodiscard]] const RowSketch& trained() const { return trained_; }
  /// Of each row's values, weight and part. It depends on no encoding.
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  const Targets* targets_;
  std::vector<double> sums_, weighted_sums_;
  double rows_ = 0;
  double weight_ = 0;
  RowSketch trained_;
  std::uint64_t digest_ = 0;
};

}  // namespace vnet
