#pragma once

#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/schema/schema.hpp"

namespace vnet {

/// Makes one vector of each array that looks like an embedding, unless the config or a rule has
/// said anything about one of its columns. The table must be typed.
void join_arrays(Table& table, Schema& schema, std::span<const ArrayColumns> arrays);

}  // namespace vnet
