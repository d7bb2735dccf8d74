#pragma once

#include "vnet/io/table_reader.hpp"
#include "vnet/table/table.hpp"

namespace vnet {

/// All of a reader's rows, or a sample of them, as one table that is not yet typed.
[[nodiscard]] Table read_table(TableReader& reader, const Selection& selection,
                               std::size_t threads);

}  // namespace vnet
