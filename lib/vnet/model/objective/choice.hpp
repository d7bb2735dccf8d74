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
/// With the loss, the weights of the classes and the costs that a resolved spec states.
[[nodiscard]] Targets with_stakes(Targets targets, const Spec& spec);
/// With the costs of mistakes, if the threshold states any.
[[nodiscard]] Targets with_costs(Targets targets, const std::optional<ThresholdSpec>& threshold);

}  // namespace vnet
