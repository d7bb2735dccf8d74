#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

// The settings among which recipe 2 chooses, each as the keys of a config.

/// The part that target encoding plays.
enum class TargetEncodingUse : std::uint8_t {
  none,
  demanded,  ///< By the config, so every setting takes them.
  tried,     ///< Some settings take them, and others the categories' vectors.
};

struct TrialSettings {
  std::vector<Json> all;
  std::size_t in_second_round = 0;  ///< So many of the first are larger, and wait for the others.
  bool has_linear = false;
  std::size_t tried_by_default = 0;  ///< The others are tried only within a time budget.
};

[[nodiscard]] TrialSettings settings_for(const TableOutline& data, TargetEncodingUse encoding);
/// For a recipe without trials.
[[nodiscard]] Json fast_setting(const TableOutline& data, bool encodes_targets);

}  // namespace vnet
