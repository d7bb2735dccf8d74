#pragma once

#include <span>

#include "vnet/core/array.hpp"
#include "vnet/spec/layer_spec.hpp"

namespace vnet {

/// The `state_dict` of an `nn.Sequential`, under the names and in the layouts of `layers`. Warns
/// where PyTorch's defaults differ.
[[nodiscard]] Tensors from_pytorch(Tensors tensors, std::span<const LayerSpec> layers);

}  // namespace vnet
