#pragma once

#include <memory>

#include "vnet/plan/plan.hpp"
#include "vnet/predict/runner.hpp"

namespace vnet {

/// From the errors of a regression on out-of-fold and validation rows. Null if there are none.
[[nodiscard]] std::shared_ptr<const Spread> fit_spread(Plan& plan, Runner& runner,
                                                       const Device& device);

}  // namespace vnet
