#pragma once

#include <span>

#include "vnet/core/notes.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/layer_spec.hpp"

namespace vnet {

// What can be told from a list of layers before it is built.

/// Warns about what is legal and nearly always a slip.
void warn_about_slips(std::span<const LayerSpec> layers, Notes& notes);

[[nodiscard]] NetworkEnd end_of(std::span<const LayerSpec> layers);

}  // namespace vnet
