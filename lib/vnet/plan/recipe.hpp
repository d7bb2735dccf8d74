#pragma once

#include <cstddef>

#include "vnet/objective/objective.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// The config with the default network, and with the recipe's choice for each key that it leaves
/// out.
[[nodiscard]] Config with_default_recipe(const Config& config, const Spec& spec, const Table& table,
                                         const Objective& objective, std::size_t training_rows);

}  // namespace vnet
