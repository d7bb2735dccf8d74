#pragma once

#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// The defaults of recipe 1, whose members are all alike. The training rows fall into so many
/// `units`, which a fold cannot part: rows, groups or times.
[[nodiscard]] Json plain_recipe(const Config& config, const Spec& spec, const TableOutline& data,
                                std::size_t units);

}  // namespace vnet
