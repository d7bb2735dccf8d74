#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/features/training_table.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// If the split is left to vnet and the table is a series, gives it the column for a split by time.
void recognise_series(Table& table, const Targets& targets, const DataSpec& data, Notes& notes);

/// With the shares that its held-out rows from a date on make up in the table.
[[nodiscard]] DataSpec with_dated_shares(DataSpec data, const Table& table, const Targets& targets);

}  // namespace vnet
