#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/engine/nn/sequential.hpp"
#include "vnet/spec/layer_spec.hpp"
#include "vnet/spec/shape.hpp"

namespace vnet {

using LayerMaker = std::function<std::unique_ptr<Layer>(const LayerSpec&)>;

/// Lets configs and model files name a layer type. Call it before any of them is read.
void register_layer(const std::string& type, std::vector<Field> keys, LayerMaker make);

/// The built-in types and the registered ones, with their keys.
[[nodiscard]] std::span<const Variant> layer_types();

/// The index of the first affine layer, if only layers that treat each input by itself stand before
/// it.
[[nodiscard]] std::optional<std::size_t> first_mixing_layer(std::span<const LayerSpec> layers);

/// Makes the layers and builds them for a site, which checks every width.
[[nodiscard]] Sequential make_network(std::span<const LayerSpec> layers, const Site& site);

}  // namespace vnet
