#pragma once

#include <string>
#include <vector>

#include "vnet/train/epoch.hpp"

namespace vnet {

/// Scores as rows of text: the heads, then a row for each metric with a column for each set of
/// rows.
[[nodiscard]] std::vector<std::vector<std::string>> score_grid(const Scores& scores);

}  // namespace vnet
