#pragma once

#include <span>

#include "vnet/core/array.hpp"
#include "vnet/spec/layer_spec.hpp"

namespace vnet {

/// A module's `state_dict`, under the names and in the layouts of `layers`. A layer without a
/// `name` goes by its position, as in an `nn.Sequential`. Refuses a default that differs in
/// PyTorch.
[[nodiscard]] Tensors from_pytorch(Tensors tensors, std::span<const LayerSpec> layers);

}  // namespace vnet
