#pragma once

#include <span>
#include <vector>

#include "vnet/model/interval_model.hpp"

namespace vnet {

/// Of rows that a model has predicted, for its first target and on the scale of its transform.
struct KnownErrors {
  const Array& inputs;
  std::span<const double> predictions;
  double half_width;  ///< Of a band that holds nine in ten.
};

/// How fast a band grows beyond each number's training range: by one and a half times itself for
/// each range, and by what the prediction could miss there.
[[nodiscard]] std::vector<IntervalModel::Edge> edges_for(const Preprocessing& preprocessing,
                                                         const KnownErrors& known);

}  // namespace vnet
