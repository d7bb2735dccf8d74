#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// Makes gaps of all cells of each row that is a header and no data, as where files were joined.
/// The row then has no target, and the others keep their numbers. The table is not yet typed.
void blank_header_rows(Table& table, bool is_for_a_model, Notes& notes);

}  // namespace vnet
