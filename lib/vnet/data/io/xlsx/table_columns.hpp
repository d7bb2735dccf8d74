#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vnet/data/io/csv/writer.hpp"
#include "vnet/data/io/xlsx/sheet.hpp"

namespace vnet::xlsx {

/// The table's columns are those of the sheet's first rows. A long run of blank ones counts as one,
/// and a lone cell beyond it makes no column, so a stray cell far to the right costs nothing.
class TableColumns {
 public:
  TableColumns() = default;
  template <class Rows>
  explicit TableColumns(const Rows& rows) {
    constexpr std::size_t longest_blank_run = 16;
    std::map<std::size_t, std::size_t> uses;
    for (const SheetRow& row : rows) {
      for (const SheetCell& cell : row.cells) ++uses[cell.column];
    }
    for (const auto& [column, count] : uses) {
      if (column > positions_.size() + longest_blank_run) {
        if (count == 1 && width_ > 0) continue;
        positions_.emplace_back(width_++);
        positions_.resize(column);
      }
      while (positions_.size() <= column) positions_.emplace_back(width_++);
    }
  }

  [[nodiscard]] std::size_t width() const { return std::max<std::size_t>(width_, 1); }
  /// A column directly after the last gets the next position, and one further off gets none.
  [[nodiscard]] std::optional<std::size_t> position_of(std::size_t column) const {
    if (column < positions_.size()) return positions_[column];
    return column == positions_.size() ? std::optional(width_) : std::nullopt;
  }

 private:
  std::vector<std::optional<std::size_t>> positions_;
  std::size_t width_ = 0;
};

/// Titles, the header and a footer are found as in CSV, on some rows that are written as that.
struct RowsAsCsv {
  std::string text;
  std::vector<std::size_t> offsets;

  template <class Rows>
  RowsAsCsv(const Rows& rows, const TableColumns& columns) {
    constexpr std::size_t enough_bytes = 4 << 20;
    for (const SheetRow& row : rows) {
      if (text.size() >= enough_bytes) break;
      offsets.push_back(text.size());
      std::size_t last = 0;
      for (const SheetCell& cell : row.cells) {
        const std::size_t position = columns.position_of(cell.column).value_or(columns.width());
        if (position >= columns.width()) continue;
        text.append(position - std::exchange(last, position), ',');
        text += csv::as_cell(cell.text, ',');
      }
      text.append(columns.width() - 1 - last, ',') += '\n';
    }
  }
};

}  // namespace vnet::xlsx
