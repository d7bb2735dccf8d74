#include "vnet/data/io/table_reader.hpp"

#include <fmt/format.h>

namespace vnet {
namespace {

bool ends_with_sum(const Column& column) {
  double sum = 0;
  const std::size_t last = column.cells.size() - 1;
  for (std::size_t row = 0; row < last; ++row)
    sum += column.is_missing(row) ? 0 : column.value(row);
  return std::abs(sum - column.value(last)) <= 1e-6 * std::abs(sum);
}

}  // namespace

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

void check_rows(const Table& table, const Dialect& dialect) {
  if (table.rows == 0) throw no_rows(table.source);
  constexpr std::size_t rows_past_coincidence = 10;
  if (dialect.skip_footer || table.subsample || !table.traits.is_text ||
      table.rows < rows_past_coincidence)
    return;
  std::size_t sums = 0;
  for (const Column& column : table.columns) {
    const double last = column.value(table.rows - 1);
    if (column.kind != ColumnKind::number || column.role == Role::segment || std::isnan(last))
      continue;
    if (!ends_with_sum(column)) return;
    if (last != 0) ++sums;
  }
  if (sums > 1) throw footer_error(table.source, table.lines.back(), "it is the sum of the others");
}

Error no_rows(const std::string& source) {
  return {Failure::file, source + " has no rows of data",
          "check that it is the right file, and complete"};
}

}  // namespace vnet
