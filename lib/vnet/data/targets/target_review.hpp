#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

/// Points out targets that are probably not what the user means.
void review_targets(const Targets& targets, const Table& table, const Truth& truth,
                    const RowList& rows, Notes& notes);

}  // namespace vnet
