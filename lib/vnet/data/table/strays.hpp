#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

// Texts among a column's numbers or dates, and what to tell the user about them.

struct Strays {
  const Column* column;
  ColumnKind kind;
  std::vector<std::size_t> texts;
};

[[nodiscard]] std::size_t first_row_of(const Column& column, std::size_t text);
/// `"n.a." (line 7), "?" (line 9)`
[[nodiscard]] std::string show_strays(const Table& table, const Strays& strays, std::size_t most);

/// Whether they stand only in the first or the last rows, as a second header or a footer does.
[[nodiscard]] bool are_at_an_end(const Table& table, const Strays& strays);

/// A remedy that mends all of them at once.
[[nodiscard]] std::string remedy_for(const Table& table, std::span<const Strays> all,
                                     const CellRules& rules);

}  // namespace vnet
