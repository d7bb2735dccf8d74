#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/scores.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/engine/nn/weights.hpp"
#include "vnet/model/c_precision.hpp"
#include "vnet/model/file/safetensors.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/model/health.hpp"
#include "vnet/model/interval_model.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

struct ModelData {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;
  std::shared_ptr<const Weights> weights{};
  int format = current_format;  ///< Of the file that it came from.

  // The model of an earlier release may lack these.
  std::optional<Provenance> provenance{};
  std::shared_ptr<const IntervalModel> intervals{};
  Naive naive{};
  /// Histograms of its first outputs, for held-out rows and for the training rows.
  std::vector<Histogram> prediction_profile{}, training_prediction_profile{};
  Health health{};
  Scores metrics{};  ///< The leading ones. Test rows leave no trace in a model, so they have none.

  std::optional<CPrecision> shrunk_for{};  ///< A shrunk model's size was measured in this.

  [[nodiscard]] Reference reference() const {
    return {naive.equal.empty() ? nullptr : &naive, provenance ? &provenance->trained : nullptr};
  }

  [[nodiscard]] const Targets& targets() const { return preprocessing.targets; }
};

}  // namespace vnet
