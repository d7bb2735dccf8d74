#pragma once

#include <functional>
#include <memory>

#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/compute/device.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/engine/nn/parameters.hpp"
#include "vnet/fit/prepare/plan.hpp"
#include "vnet/model/metrics/scorer.hpp"

namespace vnet {

/// Scores each of a plan's folds with the members that did not train on it, and a lone network's
/// validation rows with that network.
class OutOfFold {
 public:
  /// Copies the weights that the plan's networks hold now. The plan must outlive it.
  OutOfFold(Plan& plan, const Device& device);

  /// In the order of the folds.
  void for_each_fold(const std::function<void(const Rows&, Scorer&)>& visit);
  [[nodiscard]] Evaluation evaluate(double threshold, const Naive* naive = nullptr);

 private:
  Plan* plan_;
  std::unique_ptr<Backend> backend_;
  Parameters parameters_;
};

}  // namespace vnet
