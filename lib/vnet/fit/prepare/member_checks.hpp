#pragma once

#include "vnet/spec/json.hpp"
#include "vnet/spec/layer_spec.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// The first layer that settles how columns are encoded, which all members share. Refuses members
/// that need different inputs, or whose outputs cannot be averaged.
[[nodiscard]] LayerSpec shared_first_layer(const Spec& spec);

/// Whether the config states how many inputs its first layer takes.
[[nodiscard]] bool states_fan_in(const Spec& spec);

/// Whether a config leaves room for Muon as a default. A rate without an optimizer is AdamW's.
[[nodiscard]] bool allows_muon(const Json& config);
/// Whether these keys of a config or a member name it.
[[nodiscard]] bool names_muon(const Json& keys);

/// Takes from a member's keys those that a config gives itself.
void remove_given_keys(Json& member, const Json& config);

}  // namespace vnet
