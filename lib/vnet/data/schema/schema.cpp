#include "vnet/data/schema/schema.hpp"

#include <algorithm>

#include "vnet/data/table/missing.hpp"

namespace vnet {
namespace {

ColumnEntry entry_for(const ColumnSpec& column, std::optional<char> usual_mark) {
  if (column.is_unused()) {
    // To ignore a column that another key names would contradict that key.
    return column.stated.naming == Naming::unnamed ? ColumnEntry{.is_ignored = true}
                                                   : ColumnEntry{.kind = column.stated.kind};
  }
  ColumnEntry entry{.kind = column.kind,
                    .also_codes = column.also_codes,
                    .case_sensitive = column.stated.case_sensitive};
  if (column.kind == ColumnKind::number)
    entry.decimal = column.notation.decimal ? column.notation.decimal : usual_mark;
  if (const auto order = column.notation.date_order)
    entry.date_order = static_cast<DateOrder>(*order);
  return entry;
}

}  // namespace

std::vector<ColumnSpec> shown_columns(const Schema& schema) {
  std::vector<ColumnSpec> shown;
  for (const ColumnSpec& column : schema.columns) {
    if (!column.array.empty() && !shown.empty() && shown.back().array == column.array) continue;
    shown.push_back(column);
    if (!column.array.empty()) shown.back().name = column.array;
  }
  return shown;
}

DataSpec with_schema(DataSpec data, const Schema& schema) {
  if (data.split.is_automatic) data.split = schema.split;
  if (schema.flags_marks && !data.marks) data.marks = true;
  // Beside a column with decimal commas, one with points must say so too.
  const bool has_commas = std::ranges::any_of(
      schema.columns, [](const ColumnSpec& column) { return column.notation.decimal == ','; });
  // A config has a limited size, so that of a wide table gains only what the rules have decided.
  constexpr std::size_t most_listed = 1'000;
  const bool lists_all = schema.columns.size() <= most_listed;
  if (lists_all) data.columns.clear();
  for (const ColumnSpec& column : schema.columns) {
    if (!column.array.empty()) continue;  // To name an element would make the array a table.
    if (!column.date_format.empty() && value_for(data.cells.date_format, column.name) == nullptr)
      data.cells.date_format.emplace_back(column.name, column.date_format);
    ColumnEntry entry = entry_for(column, has_commas ? std::optional('.') : std::nullopt);
    if (data.dialect.decimal) entry.decimal.reset();
    if (entry != ColumnEntry{} && (lists_all || column.is_by_rule))
      data.columns.emplace_back(column.name, entry);
  }
  return data;
}

}  // namespace vnet
