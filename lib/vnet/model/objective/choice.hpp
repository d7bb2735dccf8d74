#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

// What a config leaves open about the kind of problem, settled by its loss, layers and target.

struct ChosenTargets {
  Targets targets;
  std::string reason;  ///< Why the task is what it is.
};

[[nodiscard]] ChosenTargets choose_targets(const Spec& spec, const NetworkEnd& end,
                                           const Table& table, Notes& notes);
/// With the class that `data.positive` names, if it names one, as the positive class.
[[nodiscard]] Targets with_positive(Targets targets, const std::optional<std::string>& label);
[[nodiscard]] Targets with_range(Targets targets, const TargetRange& range);

}  // namespace vnet
