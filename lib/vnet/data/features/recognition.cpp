#include "vnet/data/features/recognition.hpp"

#include <fmt/format.h>

#include "vnet/core/text.hpp"
#include "vnet/data/features/code_columns.hpp"
#include "vnet/data/features/prose.hpp"
#include "vnet/data/table/kinds.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/odd_cells.hpp"
#include "vnet/data/table/type_inference.hpp"

namespace vnet {
namespace {

constexpr const char* compact_date_format = "%Y%m%d";

}  // namespace

DataSpec Recognised::added_to(DataSpec data) const {
  for (const std::string& name : dates)
    data.cells.date_format.emplace_back(name, compact_date_format);
  data.categorical.insert(data.categorical.end(), codes.begin(), codes.end());
  data.text.insert(data.text.end(), prose.begin(), prose.end());
  if (has_marks && !data.marks) data.marks = true;
  return data;
}

std::vector<std::string> recognise_dates(const Table& table, const CellRules& rules, Notes& notes) {
  // One number of eight digits in a few hundred is a date by chance.
  constexpr std::size_t fewest_dates = 3;
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    if (column.kind || column.role == Role::target || column.types.days ||
        value_for(rules.date_format, column.name) != nullptr ||
        std::ranges::count(names, column.name) > 0 ||
        !has_numbers_in_format(column, compact_date_format) ||
        summarize_numbers(column.cells).distinct < fewest_dates)
      continue;
    names.push_back(column.name);
    notes.notice(
        {Topic::reading, column.name},
        fmt::format(
            "column {} is read as dates such as 20240131; data.numeric would read it as numbers",
            quote(column.name)));
  }
  return names;
}

void recognise_features(Table& table, const std::set<std::size_t>& settled, const DataSpec& data,
                        Recognised& recognised, Notes& notes) {
  std::vector<Column*> open;
  for (Column& column : table.columns) {
    if (column.role == Role::feature && !settled.contains(column.position)) open.push_back(&column);
  }
  for (Column* column : find_code_columns(table, open, data.task)) {
    column->notation = {};
    read_as_categories(*column, data.cells);
    recognised.codes.push_back(column->name);
  }
  if (!recognised.codes.empty())
    notes.notice({Topic::reading},
                 fmt::format("the whole numbers of {} behave as codes, so they are read as "
                             "categories; data.numeric would keep them numbers",
                             quote_list(recognised.codes, 6)));

  for (Column* column : open) {
    if (!is_prose(*column)) continue;
    column->is_free_text = words_tell_target(table, *column, data.task);
    if (column->is_free_text) recognised.prose.push_back(column->name);
    notes.notice({Topic::reading, column->name},
                 column->is_free_text
                     ? fmt::format("column {0} is free text, and its words are learned from; "
                                   "--ignore {0} would leave it out",
                                   quote(column->name))
                     : fmt::format("column {0} is free text, but its words add nothing clear to "
                                   "the other columns; --text {0} would learn from them anyway",
                                   quote(column->name)));
  }
  recognised.has_marks =
      std::ranges::any_of(table.with_role(Role::feature),
                          [](const Column* column) { return !column->text_marks.empty(); });
}

}  // namespace vnet
