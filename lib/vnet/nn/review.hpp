#pragma once

#include <optional>
#include <span>

#include "vnet/core/notes.hpp"
#include "vnet/spec/layer_spec.hpp"

// What can be told from a list of layers before it is built.
namespace vnet {

[[nodiscard]] bool is_affine(std::string_view type);
/// Whether a layer of this type changes nothing at inference.
[[nodiscard]] bool passes_through(std::string_view type);

/// Warns about what is legal and nearly always a slip.
void warn_about_slips(std::span<const LayerSpec> layers, Notes& notes);

/// The type of the last layer that changes its input at inference; empty if there is none.
[[nodiscard]] std::string last_type(std::span<const LayerSpec> layers);

/// The fan-out of the last affine layer.
[[nodiscard]] std::optional<std::size_t> last_width(std::span<const LayerSpec> layers);

}  // namespace vnet
