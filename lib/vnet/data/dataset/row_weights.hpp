#pragma once

#include <span>
#include <vector>

#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// Each training row's weight times its class's, scaled to a mean of 1 so that the learning rate
/// keeps its meaning.
class RowWeights {
 public:
  RowWeights(const Table& table, const Truth& truth, const Targets& targets,
             const RowList& training_rows, const ClassWeights& class_weights);

  /// It is false if nothing is weighted.
  explicit operator bool() const { return mean_ > 0; }
  /// Gives the weight of a row of any table with the same columns.
  [[nodiscard]] float of(const Table& table, const Truth& truth, std::size_t row) const {
    return static_cast<float>(unscaled(table, truth, row) / mean_);
  }

 private:
  [[nodiscard]] double unscaled(const Table& table, const Truth& truth, std::size_t row) const;

  const Targets* targets_;
  std::vector<double> by_class_;
  double mean_ = 0;
};

/// Resamples the rows in proportion to `data.weight`, to the same count. The result is empty if
/// they have no weights.
[[nodiscard]] RowList resampled_by_weight(std::span<const RowFacts> facts, const RowList& rows);

}  // namespace vnet
