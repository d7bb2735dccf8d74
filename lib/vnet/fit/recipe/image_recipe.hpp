#pragma once

#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/spec/config.hpp"

namespace vnet {

/// Whether the rows are enough images to try augmentations on, and the config leaves that open.
[[nodiscard]] bool suits_image_trials(const Table& table, const Config& config,
                                      const TableOutline& data);

/// The keys for one candidate with each augmentation, all judged on one fold.
[[nodiscard]] Json image_recipe(const TableOutline& data);

}  // namespace vnet
