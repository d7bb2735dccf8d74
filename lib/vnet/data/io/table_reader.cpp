#include "vnet/data/io/table_reader.hpp"

#include <fmt/format.h>

namespace vnet {

void Block::reset(const Heading& heading, const Selection& selection) {
  table.columns.resize(selection.columns.size());
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    // Nothing that the last block showed may bear on this one.
    Cells cells = std::move(table.columns[i].cells);
    cells.clear();
    table.columns[i] = selection.columns[i];
    table.columns[i].cells = std::move(cells);
  }
  table.source = heading.source;
  table.traits = heading.traits;
  table.lines.clear();
  table.rows = 0;
  copied.clear();
}

Error footer_error(const std::string& source, std::size_t line, const std::string& sign) {
  return {
      Failure::file,
      fmt::format("{}, line {}: the last row looks like a footer: {}", source, line, sign),
      "set data.skip_footer to the number of lines below the table, or to 0 if this row is data"};
}

void note_nested(const std::string& source, const std::vector<std::string>& names, Notes& notes) {
  if (!names.empty())
    notes.notice({Topic::left_out},
                 fmt::format("{}: left out {} whose values are nested or binary: {}", source,
                             counted(names.size(), "column"), quote_list(names)));
}

Error no_rows(const std::string& source) {
  return {Failure::file, source + " has no rows of data",
          "check that it is the right file, and complete"};
}

}  // namespace vnet
