#pragma once

#include <optional>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/data/targets/objective.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

// What a config leaves open about the kind of problem, settled by its loss, layers and target.

struct ChosenObjective {
  SharedObjective objective;
  std::string reason;  ///< Why the task is what it is.
};

[[nodiscard]] ChosenObjective choose_objective(const Spec& spec, const NetworkEnd& end,
                                               const Table& table, Notes& notes);

/// With the class that `data.positive` names, if it names one, as the positive class.
[[nodiscard]] SharedObjective with_positive(SharedObjective objective,
                                            const std::optional<std::string>& label);

[[nodiscard]] SharedObjective with_range(SharedObjective objective, const TargetRange& range);

/// For scoring rows whose label may be no class.
[[nodiscard]] SharedObjective admitting_unknown_labels(const Objective& objective);

/// The spec's loss, or else the objective's. Refuses one that does not fit.
[[nodiscard]] LossOptions choose_loss(const Spec& spec, const NetworkEnd& end,
                                      const Objective& objective);

}  // namespace vnet
