#pragma once

#include "vnet/core/samples.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// Refuses a network that is no `LinearModel`, and a loss that Ridge cannot minimise.
void check_ridge(const Sequential& network, const LossOptions& loss, bool is_monotone = false);

/// Gives a linear network the weights of a ridge or a logistic regression, shrunk towards those
/// that it has. The penalties maximise the evidence, as in MacKay (1992), so no row is held out for
/// them.
void fit_ridge(Sequential& network, const Feed& feed, const TrainingOptions& options);

}  // namespace vnet
