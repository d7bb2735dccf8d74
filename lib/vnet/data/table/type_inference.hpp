#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

// Cells to typed columns.
namespace vnet {

/// What becomes of a cell that is no number or date in a column known to hold them.
enum class BadCells : std::uint8_t { error, missing };

struct Typing {
  const CellRules& rules;
  std::optional<char> decimal{};
  BadCells bad_cells = BadCells::error;
  Conventions known{};
  bool more_to_come = false;    ///< Whether later blocks will rely on this one's conventions.
  bool has_classes = false;     ///< Whether the target is known to hold labels.
  bool is_for_a_model = false;  ///< Then the columns come with the notations of training.
};

struct Typed {
  Conventions conventions;
  std::map<std::string, std::size_t> bad_cells;  ///< Taken as missing, by column.
};

/// Gives every column its kind, unless it has one, and its `text_values`.
Typed type_columns(Table& table, const Typing& typing, Notes& notes);

}  // namespace vnet
