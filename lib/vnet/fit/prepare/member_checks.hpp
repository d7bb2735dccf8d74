#pragma once

#include "vnet/spec/json.hpp"
#include "vnet/spec/layer_spec.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// The first layer that settles how columns are encoded, which all members share. Refuses members
/// that need different inputs, or whose outputs cannot be averaged.
[[nodiscard]] LayerSpec shared_first_layer(const Spec& spec);

/// Takes from a member's keys those that a config gives itself.
void remove_given_keys(Json& member, const Json& config);

}  // namespace vnet
