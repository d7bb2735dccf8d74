#pragma once

#include <functional>
#include <string>
#include <vector>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {

using AddLayerType = std::function<void(const std::string& type, LayerTraits traits,
                                        std::vector<Field> keys, LayerMaker make)>;

/// The key `name`, which every built-in layer that learns takes.
[[nodiscard]] Field name_key();

/// Names each layer type that holds no others, with its traits, its config keys and how it is made
/// from them.
void add_built_in_layers(const AddLayerType& add);

}  // namespace vnet
