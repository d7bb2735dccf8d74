#pragma once

#include "vnet/data/features/leaks.hpp"
#include "vnet/data/features/training_table.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// The leaks of a table that the config does not overrule. Refuses them if the network's inputs are
/// fixed, by a stated width or by the weights that it starts from.
[[nodiscard]] std::vector<Leak> leaks_to_remove(const Table& table, const Targets& targets,
                                                const Spec& spec);

/// Leaves out each leaking column, and says so.
void leave_out(std::span<const Leak> leaks, TrainingTable& read, Notes& notes);

/// Whether the config states how many inputs its first layer takes.
[[nodiscard]] bool states_fan_in(const Spec& spec);

}  // namespace vnet
