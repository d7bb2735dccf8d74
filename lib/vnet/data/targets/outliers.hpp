#pragma once

#include <span>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// One target of a regression.
struct TargetValues {
  const Table& table;
  const Column& column;
  const RowList& rows;
  std::span<const double> values;  ///< Of those rows, as the loss sees them.
  bool are_transformed;
};

/// Points out a few wild values, or a tail so long that it rules the squared error.
void review_values(const TargetValues& target, Notes& notes);

}  // namespace vnet
