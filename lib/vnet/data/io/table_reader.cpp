#include "vnet/data/io/table_reader.hpp"

#include <fmt/format.h>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

// How a column's last value relates to those above it.
struct LastValue {
  double value, sum = 0, largest = 0;

  explicit LastValue(const Column& column) : value(column.value(column.cells.size() - 1)) {
    for (std::size_t row = 0; row + 1 < column.cells.size(); ++row) {
      if (column.is_missing(row)) continue;
      sum += column.value(row);
      largest = std::max(largest, std::abs(column.value(row)));
    }
  }

  [[nodiscard]] bool is_sum_within(double tolerance) const {
    return std::abs(sum - value) <= tolerance * std::abs(sum);
  }
  // Chance gives no such value, so one column is proof. The tolerance allows for rounded cells.
  [[nodiscard]] bool is_sum_of_many() const {
    return is_sum_within(1e-3) && std::abs(value) > 4 * largest;
  }
};

// The first rows rule most columns out, which spares reading them whole.
bool may_end_with_sum_of_many(const Column& column, std::size_t first_rows) {
  const double last = std::abs(column.value(column.cells.size() - 1));
  for (std::size_t row = 0; row < first_rows; ++row) {
    if (last <= 4 * std::abs(column.value(row))) return false;
  }
  return true;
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
  bool are_all_sums = true;
  for (const Column& column : table.columns) {
    if (column.kind != ColumnKind::number || column.role == Role::segment ||
        column.is_missing(table.rows - 1))
      continue;
    if (!are_all_sums && !may_end_with_sum_of_many(column, rows_past_coincidence - 1)) continue;
    const LastValue last(column);
    if (last.is_sum_of_many())
      throw footer_error(table.source, table.lines.back(),
                         "its " + quote(column.name) + " is the sum of the others");
    are_all_sums = are_all_sums && last.is_sum_within(1e-6);
    if (last.value != 0) ++sums;
  }
  if (are_all_sums && sums > 1)
    throw footer_error(table.source, table.lines.back(), "it is the sum of the others");
}

Error no_rows(const std::string& source) {
  return {Failure::file, source + " has no rows of data",
          "check that it is the right file, and complete"};
}

}  // namespace vnet
