#pragma once

#include "vnet/spec/config.hpp"
#include "vnet/spec/conform.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// Checks all that can be checked without the data.
[[nodiscard]] Spec read_spec(const Config& config, LayerTypes layer_types);

/// The options with those keys of `loss`, `optimizer` and `train` replaced that `checked` has.
[[nodiscard]] TrainingOptions with_keys(TrainingOptions options, const Json& checked);

}  // namespace vnet
