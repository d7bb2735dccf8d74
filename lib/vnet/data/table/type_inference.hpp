#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

// Cells to typed columns.
namespace vnet {

/// What becomes of a cell that is no number or date in a column known to hold them.
enum class BadCells : std::uint8_t {
  error,
  missing,
  stray_words,  ///< As in training: a feature's word is a gap, and a mistyped value an error.
};

struct Typing {
  const CellRules& rules;
  std::optional<char> decimal{};
  BadCells bad_cells = BadCells::error;
  std::optional<Task> task{};
  /// Then each column that has a kind comes with its notation, and no cell bears on another.
  bool is_for_a_model = false;
};

/// How many cells were taken as missing, by column.
using BadCellCounts = std::map<std::string, std::size_t>;

/// Gives every column its kind, unless it has one, and its `text_values`.
BadCellCounts type_columns(Table& table, const Typing& typing, Notes& notes);

/// Makes a column one of categories, whatever it was.
void read_as_categories(Column& column, const CellRules& rules);

}  // namespace vnet
