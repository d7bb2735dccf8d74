#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

// Cells that cannot be read as their column's numbers or dates, and what to tell the user.
namespace vnet {

struct Strays {
  const Column* column;
  std::vector<std::size_t> texts;
};

[[nodiscard]] std::size_t first_row_of(const Column& column, std::size_t text);

/// The flag that makes these texts gaps of a column, beside those that are already.
[[nodiscard]] std::string missing_flag(const CellRules& rules, const std::string& column,
                                       std::span<const std::string> texts);

/// In training, for all columns at once.
[[nodiscard]] Error odd_cells_error(const Table& table, std::span<const Strays> all,
                                    const CellRules& rules);
/// For a model.
[[nodiscard]] Error unreadable_cell_error(const Table& table, const Strays& strays,
                                          const CellRules& rules);
/// For a text with two meanings.
[[nodiscard]] Error ambiguity_error(const Table& table, const Column& column, std::size_t text,
                                    const CellRules& rules);
[[nodiscard]] Error thousands_points_error(const Table& table, const Column& column);

}  // namespace vnet
