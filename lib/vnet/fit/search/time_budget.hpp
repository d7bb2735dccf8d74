#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "vnet/engine/compute/device.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/core/stopwatch.hpp"
#include "vnet/fit/prepare/plan.hpp"
#include "vnet/fit/training.hpp"

namespace vnet {

// Training against the clock. The model then depends on the machine, but its spec repeats it
// anywhere.

struct Deadline {
  Stopwatch clock;  ///< Since the budget began.
  double seconds = std::numeric_limits<double>::infinity();

  [[nodiscard]] double left() const { return seconds - clock.seconds(); }
};

/// As `train`, but starts anew with fewer epochs if the plan's would not end in time.
[[nodiscard]] std::optional<Trained> train_in_time(Plan& plan, const Device& device,
                                                   const Deadline& deadline,
                                                   const Callbacks& callbacks, Notes& notes);

struct BudgetHooks {
  std::function<bool()> tick;  ///< False interrupts the run.
  /// For each model that is the best so far, with the plan that trains it again.
  std::function<void(const Trained&)> improved;
};

/// If the plan is on trial, blends as many of its settings as there is time for. The plan ends as
/// that of the model. Returns nothing if it was interrupted.
[[nodiscard]] std::optional<Trained> train_best_in_time(Plan& plan, const Device& device,
                                                        const Deadline& deadline,
                                                        const BudgetHooks& hooks, Notes& notes);

}  // namespace vnet
