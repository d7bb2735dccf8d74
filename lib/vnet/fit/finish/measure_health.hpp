#pragma once

#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/health.hpp"

namespace vnet {

// These measure a spec's first network on a sample of its training rows, apart from training, which
// so costs nothing more. They give nothing if the memory is too short for that.

/// With these weights, which are the first member's.
[[nodiscard]] Health measure_health(const Prepared& prepared, const Spec& spec,
                                    const Tensors& weights, const Device& device);
/// With the weights that training starts from. The update is that of the very first step.
[[nodiscard]] Health measure_first_health(const Prepared& prepared, const Spec& spec,
                                          const Device& device);

}  // namespace vnet
