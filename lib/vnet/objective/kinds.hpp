#pragma once

#include <cmath>

#include "vnet/objective/objective.hpp"
#include "vnet/objective/targets.hpp"

namespace vnet {

// For `make_objective`.

[[nodiscard]] SharedObjective make_regression(Targets targets);
/// Of two classes, of more, or of several labels to a row.
[[nodiscard]] SharedObjective make_classification(Targets targets);

[[nodiscard]] inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace vnet
