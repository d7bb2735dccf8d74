#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/table/table.hpp"

namespace vnet {

struct Category {
  std::string spelling;  ///< The most common one; empty for the missing value.
  std::size_t rows = 0;
  std::string other_spelling;  ///< One that was merged with it, if any.
};

/// The categories that occur in the given rows of a category column, in the order of their keys.
[[nodiscard]] std::vector<Category> count_categories(const Column& column, const RowList& rows,
                                                     bool case_sensitive);

/// The values of a column of numbers or dates. It stops at one more than `most`.
[[nodiscard]] std::set<double> distinct_numbers(const Column& column, std::size_t most);

/// Tells the user if several spellings were taken for one value, or perhaps should have been.
void note_spellings(const std::string& column, const std::vector<Category>& categories,
                    Notes& notes);

}  // namespace vnet
