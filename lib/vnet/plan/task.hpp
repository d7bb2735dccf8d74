#pragma once

#include <string>

#include "vnet/features/preprocessing.hpp"
#include "vnet/spec/spec.hpp"

// What a config leaves open about the kind of problem, settled by its layers and its target.
namespace vnet {

struct TaskChoice {
  TargetForm form;
  std::string reason;
};

[[nodiscard]] TaskChoice choose_task(const Spec& spec, const Table& table);

/// Picks the loss unless the spec has, and refuses one that does not fit the targets.
void settle_loss(Spec& spec, const Targets& targets);

/// Whether the network's outputs can reach any value, so that the targets may be standardised.
[[nodiscard]] bool has_unbounded_outputs(const Spec& spec);

}  // namespace vnet
