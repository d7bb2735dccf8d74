#pragma once

#include <cstddef>
#include <vector>

#include "vnet/plan/table_outline.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

// The settings among which recipe 2 chooses, each as the keys of a config.

/// The first so many are tried by default, and the others only within a time budget.
[[nodiscard]] std::size_t default_setting_count();

[[nodiscard]] std::vector<Json> settings_for(const TableOutline& data, bool has_statistics);
/// For a recipe without trials.
[[nodiscard]] Json fast_setting(const TableOutline& data, bool has_statistics);

}  // namespace vnet
