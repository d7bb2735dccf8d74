#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/table/readings.hpp"

// What the texts among a column's numbers or dates are.
namespace vnet {

/// A sign or a spreadsheet's error that stands for no value wherever numbers or dates are due.
[[nodiscard]] bool is_known_marker(std::string_view text);

/// A feature loses little by one gap, but a target or a weight would lose its row.
[[nodiscard]] inline bool is_lenient(const Column& column) {
  return column.role == Role::feature || column.role == Role::split;
}

/// Whether the text is only a sign or two, such as `*`.
[[nodiscard]] bool is_sign(std::string_view text);

/// Whether a text that cannot be read as this kind is anything but a mistyped value.
[[nodiscard]] bool is_stray_word(std::string_view text, ColumnKind kind);

/// Whether training took this text for a gap in a column of numbers or dates.
[[nodiscard]] bool is_gap_word(const Notation& notation, ColumnKind kind, std::string_view text);

struct OddCells {
  std::vector<std::string> gap_words;  ///< For the column's notation. Any other text is an error.
  bool make_categories = false;  ///< Whether they show that the values are labels or codes too.
};

/// `reading` is of the column as this kind, and has the texts that could not be read.
[[nodiscard]] OddCells sort_odd_cells(const Column& column, ColumnKind kind,
                                      const Reading& reading);

/// What the numbers of a column that is not yet typed are like.
struct NumberSummary {
  std::size_t cells = 0;
  std::size_t whole_cells = 0;
  std::size_t distinct = 0;  ///< Counted up to a limit.
};

/// Of the cells that are plain numbers.
[[nodiscard]] NumberSummary summarize_numbers(const Cells& cells);

}  // namespace vnet
