#pragma once

#include <functional>
#include <memory>

#include "vnet/compute/backend.hpp"
#include "vnet/compute/device.hpp"
#include "vnet/dataset/rows.hpp"
#include "vnet/metrics/evaluation.hpp"
#include "vnet/nn/parameters.hpp"
#include "vnet/plan/plan.hpp"
#include "vnet/train/scorer.hpp"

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
