#pragma once

#include "vnet/compute/device.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/metrics/estimates.hpp"
#include "vnet/metrics/scores.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/plan/plan.hpp"
#include "vnet/train/ensemble.hpp"

namespace vnet {

struct FinalScores {
  Scores scores;
  Estimates
      estimates;  ///< Of the rows that are furthest from training. Their names have the prefix.
};

/// Scores the trained model on all of the plan's rows, and gives it what is fitted to its
/// predictions: the threshold, their profile, and the spread of their errors.
[[nodiscard]] FinalScores score_and_complete(ModelData& model, Plan& plan, const Ensemble& ensemble,
                                             const Device& device, Notes& notes);

}  // namespace vnet
