#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/table/table.hpp"

// Cells to typed columns.
namespace vnet {

/// How many cells can only be read with one decimal mark.
struct MarkEvidence {
  std::size_t point = 0;
  std::size_t comma = 0;
};

/// What a file has shown about how it writes numbers and dates. When a file is typed a block at a
/// time, the first block's settle doubts in the later ones.
struct Conventions {
  MarkEvidence marks;
  std::map<std::string, std::size_t> date_order;  ///< By column, as an index of `date_orders`.
};

/// What becomes of a cell that is no number or date in a column known to hold them.
enum class BadCells : std::uint8_t { error, missing };

struct Typing {
  const CellRules& rules;
  std::optional<char> decimal{};
  BadCells bad_cells = BadCells::error;
  Conventions known{};
  bool more_to_come = false;  ///< Whether later blocks will rely on this one's conventions.
};

struct Typed {
  Conventions conventions;
  std::map<std::string, std::size_t> bad_cells;  ///< Taken as missing, by column.
};

/// Gives every column its kind, unless it has one, and its `text_values`.
Typed type_columns(Table& table, const Typing& typing, Notes& notes);

}  // namespace vnet
