#pragma once

#include "vnet/engine/compute/device.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/core/scores.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/fit/prepare/plan.hpp"
#include "vnet/fit/search/ensemble.hpp"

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
