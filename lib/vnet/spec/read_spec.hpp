#pragma once

#include <functional>

#include "vnet/spec/config.hpp"
#include "vnet/spec/conform.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// Looks for further faults in what `conform` has made of a config.
using Review = std::function<void(const Json& conformed, Faults& faults)>;

/// Checks all that can be checked without the data, and reports all errors in one.
[[nodiscard]] Spec read_spec(const Config& config, LayerTypes layer_types,
                             const Review& review = {});

/// The options with those keys of `loss`, `optimizer` and `train` replaced that `checked` has.
[[nodiscard]] TrainingOptions with_keys(TrainingOptions options, const Json& checked);

}  // namespace vnet
