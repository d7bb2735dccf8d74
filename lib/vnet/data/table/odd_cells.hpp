#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/table/table.hpp"

// What the texts among a column's numbers or dates are.
namespace vnet {

/// A sign or a spreadsheet's error that stands for no value wherever numbers or dates are due.
[[nodiscard]] bool is_known_marker(std::string_view text);

struct OddCells {
  std::vector<std::string> gap_words;  ///< That recur; sorted, with case folded.
  std::vector<std::size_t> errors;     ///< Texts that look mistyped, or stand alone.
  bool make_codes = false;             ///< Whether they show that the numbers are codes too.
};

/// `texts` are those of the column that could not be read.
[[nodiscard]] OddCells sort_odd_cells(const Column& column, std::span<const std::size_t> texts);

/// What the numbers of a column that is not yet typed are like.
struct NumberSummary {
  std::size_t cells = 0;
  std::size_t whole_cells = 0;
  std::size_t distinct = 0;  ///< Counted up to a limit.
};

/// Of the cells that are plain numbers.
[[nodiscard]] NumberSummary summarize_numbers(const Cells& cells);

}  // namespace vnet
