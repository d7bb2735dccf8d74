#pragma once

#include <cstdint>
#include <span>

#include "vnet/spec/json.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

enum class SpecScope : std::uint8_t {
  model,   ///< What shaped the weights: no path, dialect, metric or gate.
  config,  ///< All of it, as a config that gives the same run.
};

/// `read_spec` reads the result back.
[[nodiscard]] Json write_spec(const Spec& spec, SpecScope scope);

[[nodiscard]] Json write_layer(const LayerSpec& layer, SpecScope scope);

}  // namespace vnet
