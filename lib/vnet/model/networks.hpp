#pragma once

#include <memory>
#include <vector>

#include "vnet/data/features/preprocessing.hpp"
#include "vnet/engine/nn/members.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

// A spec's layers as built networks. Each function refuses layers that do not fit the targets.

/// What a network's first layer is told about its inputs.
[[nodiscard]] Site site_of(const Preprocessing& preprocessing);

/// The members get fresh weights.
[[nodiscard]] Members make_members(const Spec& spec, const Preprocessing& preprocessing);

/// The members copy the tensors, all of which must be used. These belong to `saved_members`
/// networks: as many as the spec's, or one that serves for each.
[[nodiscard]] Members load_members(const Spec& spec, const Preprocessing& preprocessing,
                                   const Tensors& tensors, std::size_t saved_members);

/// The members take only the shapes of the tensors, all of which must be used.
[[nodiscard]] Members outline_members(const Spec& spec, const Preprocessing& preprocessing,
                                      const TensorSource& tensors);

/// A copy of the values that the members hold.
[[nodiscard]] std::shared_ptr<const Weights> weights_of(Members& members);

}  // namespace vnet
