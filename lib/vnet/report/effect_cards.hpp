#pragma once

#include <string>

#include "vnet/use/evaluate/importance.hpp"

namespace vnet {

/// The Shapley values of some rows for the most important columns: all at a glance, and each
/// leading column's against its value. Empty for images, and for a model without a profile.
[[nodiscard]] std::string effect_cards(Runner& runner, const Rows& rows,
                                       const Importances& importances);

}  // namespace vnet
