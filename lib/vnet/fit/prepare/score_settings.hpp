#pragma once

#include "vnet/engine/nn/members.hpp"
#include "vnet/engine/nn/sequential.hpp"
#include "vnet/fit/prepare/prepared_rows.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/config.hpp"

namespace vnet {

/// Checks metrics, gates, early stopping, calibration and the threshold against the rows that a run
/// has, so that none fails after training. In the result every name has its prefix, and `metrics`
/// lists all that are needed.
[[nodiscard]] Spec with_checked_scores(Spec spec, const Targets& targets, const PreparedRows& rows,
                                       const Members& members, Notes& notes);

/// With the calibration and the threshold's goal of the model that training starts from, where the
/// `config` is silent about them. Both are fitted after training, and so go stale with more of it.
[[nodiscard]] Spec with_inherited_fitting(Spec spec, const ModelData& model, const Config& config,
                                          const Targets& targets, const PreparedRows& rows,
                                          const Members& members, Notes& notes);

}  // namespace vnet
