#pragma once

#include <optional>

#include "vnet/spec/config.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// Refuses a config that is about to be trained if it has any error, or a setting that cannot be
/// meant. A stored model's config is never held to the latter. `task` is given once it is known.
void refuse_slips(const Config& config, std::optional<Task> task = std::nullopt);

}  // namespace vnet
