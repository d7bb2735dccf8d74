#pragma once

#include <cstddef>
#include <string>

#include "vnet/core/error.hpp"
#include "vnet/data/io/csv/file.hpp"
#include "vnet/data/io/csv/splitter.hpp"

// Rows that do not belong in a table, and what to tell the user about them.
namespace vnet::csv {

/// Refuses a row with a fault, an overlong cell or the wrong width. Extra empty cells are fine.
void check_row(const std::string& file, const Layout& layout, const Lines& block, const Row& row);

/// Refuses a last row of the right width that is a total or a footnote.
void check_not_footer(const std::string& file, const Layout& layout, const Lines& block,
                      std::size_t offset, std::size_t line);

[[nodiscard]] Error too_many_columns(const std::string& place);

}  // namespace vnet::csv
