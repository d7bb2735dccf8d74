#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/features/training_table.hpp"

namespace vnet {

/// Drops the features that only identify a row, unless their positions are `requested`, and warns
/// about those that give the target away. Free text stays, as text, if nothing else would.
void screen_features(Table& table, const std::set<std::size_t>& requested,
                     std::vector<LeftOut>& left_out, Notes& notes);

}  // namespace vnet
