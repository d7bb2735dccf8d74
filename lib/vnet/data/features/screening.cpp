#include "vnet/data/features/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "vnet/core/text.hpp"
#include "vnet/data/features/leaks.hpp"
#include "vnet/data/table/dictionary.hpp"

namespace vnet {
namespace {

// In fewer rows than this, distinct or consecutive values are as likely to be chance.
constexpr std::size_t rows_to_judge_by = 8;

bool is_unnamed(const Column& column) { return column.name.starts_with("Unnamed: "); }

bool holds_distinct_integers(const Column& column) {
  std::vector<double> values(column.cells.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = column.value(row);
    if (values[row] != std::floor(values[row])) return false;
  }
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

std::optional<std::string> reason_to_leave_out(const Column& column) {
  const std::size_t present = column.cells.size() - column.count_missing();
  if (present == 0 && is_unnamed(column)) return "empty and unnamed";
  if (column.kind == ColumnKind::category) {
    const auto distinct = static_cast<std::size_t>(std::ranges::count(column.text_values, 0.0));
    if (present >= rows_to_judge_by && 10 * distinct > 9 * present)
      return "nearly every text is different";
  }
  if (column.kind == ColumnKind::number &&
      (is_unnamed(column) || is_named_like_an_id(column.name)) && holds_distinct_integers(column)) {
    return "an id";
  }
  return std::nullopt;
}

// Whether it has many different cells of several words, or long ones in a script without spaces.
bool looks_like_prose(const Column& column) {
  constexpr std::size_t fewest_texts = 20;
  if (column.kind != ColumnKind::category || column.is_free_text) return false;
  const Dictionary& texts = column.cells.texts();
  std::size_t wordy = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::size_t letters = code_points(texts[i]);
    if (std::ranges::count(texts[i], ' ') >= 3 || (letters >= 6 && texts[i].size() > 2 * letters))
      ++wordy;
  }
  return texts.size() >= fewest_texts && 3 * wordy > texts.size() &&
         5 * texts.size() > column.cells.size() - column.count_missing();
}

// Even names or titles are better than no column at all.
void keep_last_texts(Table& table, const std::set<std::size_t>& requested, Notes& notes) {
  const bool is_all_text =
      std::ranges::all_of(table.with_role(Role::feature), [&](const Column* column) {
        return !requested.contains(column->position) && !column->is_free_text &&
               reason_to_leave_out(*column);
      });
  for (Column& column : table.columns) {
    if (!is_all_text || column.role != Role::feature || !looks_like_prose(column)) continue;
    column.is_free_text = true;
    notes.notice({Topic::reading, column.name},
                 fmt::format("column {} is all there is to learn from, so it is read as free text",
                             quote(column.name)));
  }
}

}  // namespace

void screen_features(Table& table, const std::set<std::size_t>& requested,
                     std::vector<LeftOut>& left_out, Notes& notes) {
  keep_last_texts(table, requested, notes);
  std::vector<std::string> dropped;
  std::erase_if(table.columns, [&](const Column& column) {
    if (column.role != Role::feature || column.is_free_text || requested.contains(column.position))
      return false;
    const auto reason = reason_to_leave_out(column);
    if (reason) {
      left_out.push_back({column.name, *reason});
      dropped.push_back(column.name);
    }
    return reason.has_value();
  });
  if (!dropped.empty()) {
    notes.notice(
        {Topic::left_out},
        fmt::format("left out {}, from which nothing general can be learned; data.features "
                    "brings a column back",
                    quote_list(dropped)));
  }

  for (const Column* feature : table.with_role(Role::feature)) {
    if (feature->count_missing() == table.rows)
      notes.notice({Topic::reading, feature->name}, "column " + quote(feature->name) + " is empty");
  }
}

}  // namespace vnet
