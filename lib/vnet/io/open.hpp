#pragma once

#include <memory>

#include "vnet/core/notes.hpp"
#include "vnet/io/table_reader.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// The reader that suits a source. This is the only place that tells the formats apart.
[[nodiscard]] std::unique_ptr<TableReader> open_table(const Source& source, const Dialect& dialect,
                                                      const Expected& expected, Notes& notes);

}  // namespace vnet
