#include "vnet/data/table/header_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/odd_cells.hpp"

namespace vnet {
namespace {

class HeaderFinder {
 public:
  HeaderFinder(const Table& table, bool is_for_a_model)
      : table_(table),
        is_for_a_model_(is_for_a_model),
        has_targets_(!table.with_role(Role::target).empty()) {}

  // A header has its column's name, or a word where a number is due, in two columns at least. And
  // no cell of it could be data.
  [[nodiscard]] std::vector<std::size_t> rows() const {
    std::map<std::size_t, std::size_t> signs_by_row;
    for (const Column& column : table_.columns) {
      const Dictionary& texts = column.cells.texts();
      // In rows to predict for, a word that training never saw stays an error.
      const bool judges_words = has_targets_ && holds_numbers(column);
      std::vector<bool> is_a_sign(texts.size());
      for (std::size_t i = 0; i < texts.size(); ++i)
        is_a_sign[i] = texts[i] == column.name || (judges_words && is_odd_word(column, i));
      if (std::ranges::count(is_a_sign, true) == 0) continue;
      // Training sees that the row's label is as odd, so there one feature's word is enough.
      const bool is_enough = !is_for_a_model_ && has_targets_ && column.role == Role::feature;
      for (std::size_t row = 0; row < table_.rows; ++row) {
        if (const Cell cell = column.cells[row]; cell.is_text() && is_a_sign[cell.index()])
          signs_by_row[row] += is_enough ? 2 : 1;
      }
    }
    std::vector<std::size_t> found;
    for (const auto& [row, signs] : signs_by_row) {
      const auto is_data = [this, at = row](const Column& column) {
        return may_be_data(column, at);
      };
      if (signs >= 2 && std::ranges::none_of(table_.columns, is_data)) found.push_back(row);
    }
    return found;
  }

 private:
  [[nodiscard]] bool holds_numbers(const Column& column) const {
    return column.kind ? column.kind == ColumnKind::number
                       : 2 * column.cells.count_numbers() > table_.rows;
  }

  // In training that is a rare word, and for a model one that training has not taken for a gap.
  [[nodiscard]] bool is_odd_word(const Column& column, std::size_t index) const {
    constexpr std::size_t most_rows = 2;
    const std::string_view text = column.cells.texts()[index];
    const bool is_known = is_for_a_model_ ? is_gap_word(column.notation, ColumnKind::number, text)
                                          : column.cells.texts().uses(index) > most_rows;
    return !is_known && !is_default_missing(text) && !is_known_marker(text) && !is_sign(text) &&
           !read_amount(text) && !read_duration(text) && !read_any_date(text);
  }

  [[nodiscard]] bool may_be_data(const Column& column, std::size_t row) const {
    const Cell cell = column.cells[row];
    if (!cell.is_text()) return true;
    const std::string_view text = column.cells.texts()[cell.index()];
    return !text.empty() && text != column.name &&
           !(has_targets_ && is_odd_word(column, cell.index()));
  }

  const Table& table_;
  bool is_for_a_model_;
  bool has_targets_;
};

}  // namespace

void blank_header_rows(Table& table, bool is_for_a_model, Notes& notes) {
  const std::vector<std::size_t> rows = HeaderFinder(table, is_for_a_model).rows();
  if (rows.empty()) return;
  for (Column& column : table.columns) {
    Cells kept;
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (std::ranges::binary_search(rows, row)) {
        kept.push_text("");
      } else {
        kept.push_from(column.cells, row);
      }
    }
    column.cells = std::move(kept);
  }
  notes.notice({Topic::layout},
               fmt::format("{}: {}{} has names or words in place of all values, so it is taken for "
                           "a header, and not for data",
                           table.source, table.place_of(rows.front()),
                           rows.size() > 1 ? fmt::format(", like {} more,", rows.size() - 1) : ""));
}

}  // namespace vnet
