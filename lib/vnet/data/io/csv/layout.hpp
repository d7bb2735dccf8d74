#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/io/csv/splitter.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet::csv {

/// Where a file's table is and how it is cut.
struct Layout {
  Syntax syntax;
  bool too_wide = false;  ///< Then nothing else is known.
  bool has_header = false;
  bool has_units = false;             ///< In a row under the header.
  bool has_row_names = false;         ///< A first cell in every row that the header does not name.
  std::vector<std::string> names;     ///< "1", "2", ... without a header.
  std::vector<std::string> repeated;  ///< Names that the header had more than once.
  std::vector<std::string> skipped;   ///< Titles and notes above the table.
  std::size_t data_offset = 0;
  std::size_t data_line = 1;
};

/// Works out the layout from the start of a file, which must end on a line end or the file's end.
[[nodiscard]] Layout find_layout(std::string_view head, const Dialect& dialect,
                                 const Expected& expected);

/// Says what was skipped or renamed.
void note_layout(const std::string& source, const Layout& layout, Notes& notes);

/// The name that a column with an empty header cell gets, as in pandas.
[[nodiscard]] std::string unnamed_column(std::size_t position);

}  // namespace vnet::csv
