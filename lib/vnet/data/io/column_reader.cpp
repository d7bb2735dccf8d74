#include <fmt/format.h>

#include <set>

#include "vnet/core/text.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/io/typed_cells.hpp"

namespace vnet {
namespace {

constexpr std::size_t cells_in_a_block = std::size_t{128} << 10;

Error refusal(const DataColumn& column, const std::string& problem, const char* hint) {
  return {Failure::usage, fmt::format("column {} {}", quote(column.name), problem), hint};
}

class ColumnReader final : public TableReader {
 public:
  explicit ColumnReader(const DataColumns& columns)
      : TableReader({.source = "the table in memory", .is_named = true}),
        columns_(columns),
        rows_(columns.empty() ? 0 : length_of(columns.front())) {
    std::set<std::string> seen;
    for (const DataColumn& column : columns) {
      if (find_invalid_utf8(column.name) || !seen.insert(composed(column.name)).second)
        throw refusal(column, "has a name that is taken, or not UTF-8", "rename it");
      if (length_of(column) != rows_) {
        throw refusal(
            column,
            fmt::format("has {}, but the first has {}", counted(length_of(column), "row"), rows_),
            "give every column a value for each row");
      }
      heading_.names.push_back(composed(column.name));
    }
    if (rows_ == 0) throw no_rows(heading_.source);
    // The columns of a matrix come numbered from 1.
    ArrayColumns& matrix = heading_.arrays.emplace_back(ArrayColumns{ArrayColumns::unnamed});
    while (matrix.count < columns.size() &&
           columns[matrix.count].name == std::to_string(matrix.count + 1))
      ++matrix.count;
  }

  bool take(const Selection& selection, Block& block) override {
    const std::size_t first = taken_;
    taken_ = std::min(rows_, first + cells_in_a_block / columns_.size() + 1);
    block.is_last = taken_ == rows_;
    block.parse = [this, &selection, &block, first, end = taken_] {
      block.reset(heading_, selection);
      for (Column& column : block.table.columns)
        fill_column(column, columns_[column.position], first, end);
      for (std::size_t row = first; row < end; ++row) block.table.lines.push_back(row + 1);
      block.table.rows = end - first;
    };
    return first < rows_;
  }

 private:
  const DataColumns& columns_;
  std::size_t rows_;
  std::size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> open_columns(const DataColumns& columns) {
  return std::make_unique<ColumnReader>(columns);
}

}  // namespace vnet
