#pragma once

#include <optional>
#include <vector>

#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// Those of the typed columns whose whole numbers behave as codes: they recur, and their order
/// says nothing about the target.
[[nodiscard]] std::vector<Column*> find_code_columns(const Table& table,
                                                     std::vector<Column*> candidates,
                                                     std::optional<Task> task);

}  // namespace vnet
