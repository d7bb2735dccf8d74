#include "vnet/data/io/column_reader.hpp"

#include <fmt/format.h>

#include <set>

#include "vnet/core/limits.hpp"

namespace vnet {
namespace {

constexpr std::size_t cells_in_a_block = std::size_t{128} << 10;

// Null for texts.
const std::vector<double>* numbers_of(const DataColumn& column) {
  const auto* const dates = std::get_if<DataColumn::Dates>(&column.values);
  return dates != nullptr ? &dates->days : std::get_if<DataColumn::Numbers>(&column.values);
}

std::size_t length_of(const DataColumn& column) {
  const auto* const numbers = numbers_of(column);
  return numbers != nullptr ? numbers->size() : std::get<DataColumn::Texts>(column.values).size();
}

Error refusal(const DataColumn& column, const std::string& problem, const char* hint) {
  return {Failure::usage, fmt::format("column {} {}", quote(column.name), problem), hint};
}

class ColumnReader final : public TableReader {
 public:
  explicit ColumnReader(const DataColumns& columns)
      : columns_(columns), rows_(columns.empty() ? 0 : length_of(columns.front())) {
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
  }

  [[nodiscard]] const Heading& heading() const override { return heading_; }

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
  Heading heading_{.source = "the table in memory", .is_named = true};
};

}  // namespace

std::unique_ptr<TableReader> open_columns(const DataColumns& columns) {
  return std::make_unique<ColumnReader>(columns);
}

void fill_column(Column& column, const DataColumn& given, std::size_t first, std::size_t end,
                 std::size_t rows_before) {
  const auto* const numbers = numbers_of(given);
  if (given.settled == DataColumn::Settled::as_categories && column.role == Role::feature)
    column.kind = column.kind.value_or(ColumnKind::category);
  column.holds_strings = given.settled == DataColumn::Settled::as_strings;
  if (numbers != nullptr)
    state_kind(column, std::holds_alternative<DataColumn::Dates>(given.values)
                           ? ColumnKind::date
                           : ColumnKind::number);
  for (std::size_t row = first; row < end; ++row) {
    const auto refuse = [&](const std::string& problem, const char* hint) {
      return refusal(given, fmt::format("{} in row {}", problem, rows_before + row + 1), hint);
    };
    if (numbers != nullptr) {
      if (std::isinf((*numbers)[row])) throw refuse("is infinite", "pass NaN for a missing value");
      column.cells.push((*numbers)[row]);
      continue;
    }
    const std::string& text = std::get<DataColumn::Texts>(given.values)[row];
    if (find_invalid_utf8(text)) throw refuse("is not UTF-8 text", "convert it to UTF-8");
    if (text.size() > limits::cell_bytes)
      throw refuse("has more than " + counted(limits::cell_bytes, "byte"), "shorten it");
    if (column.kind == ColumnKind::category) {
      column.cells.push_text(trim(text));
    } else {
      column.cells.push(trim(text));
    }
  }
}

}  // namespace vnet
