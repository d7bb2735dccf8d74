#pragma once

#include <optional>

#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// Whether a typed column has many different sentences. Names, addresses and titles are none.
[[nodiscard]] bool is_prose(const Column& column);

/// Whether its words clearly lower the out-of-fold error that the table's other features leave.
[[nodiscard]] bool words_tell_target(const Table& table, const Column& column,
                                     std::optional<Task> task);

}  // namespace vnet
