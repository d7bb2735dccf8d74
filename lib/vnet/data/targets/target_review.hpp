#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

/// Whether most classes have only one row.
[[nodiscard]] bool are_too_many_classes(std::size_t classes, std::size_t rows);

/// Points out what about the targets bears on the meaning of the scores. Returns whether a few
/// extreme values rule the squared error.
bool review_targets(const Targets& targets, const Table& table, const Truth& truth,
                    const RowList& rows, Notes& notes);

}  // namespace vnet
