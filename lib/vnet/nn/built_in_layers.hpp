#pragma once

#include "vnet/nn/factory.hpp"

namespace vnet {

using AddLayerType =
    std::function<void(const std::string& type, std::vector<Field> keys, LayerMaker make)>;

/// Names each layer type that holds no others, with its config keys and how it is made from them.
void add_built_in_layers(const AddLayerType& add);

}  // namespace vnet
