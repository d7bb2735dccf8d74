#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "vnet/core/text.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/data/io/csv/layout.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/io/xlsx/table_columns.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

using xlsx::RowsAsCsv;
using xlsx::SheetCell;
using xlsx::SheetRow;
using xlsx::TableColumns;
using xlsx::Workbook;

// Multiplying by 100 would make 7.000000000000001 of 7%.
double in_percent(double share) {
  return plain_number(fmt::format("{:.15g}", 100 * share)).value_or(100 * share);
}

bool has_number(const SheetRow& row) {
  return std::ranges::any_of(row.cells, &SheetCell::is_number);
}

class SheetReader final : public TableReader {
 public:
  SheetReader(const std::shared_ptr<const Workbook>& book, const Workbook::Sheet& sheet,
              Dialect dialect, const Expected& expected)
      : book_(book),
        sheet_(sheet),
        // A count of lines that the user gives includes the totals.
        rows_(book, sheet,
              dialect.skip_footer ? std::vector<xlsx::Range>()
                                  : xlsx::totals_rows(book->archive, sheet)),
        footer_(dialect.skip_footer),
        is_for_a_model_(!expected.widths.empty()) {
    constexpr std::size_t head_rows = 300;
    while (!rows_.ahead(1).empty() &&
           rows_.ahead(1).front().number <= dialect.skip_rows.value_or(0))
      rows_.ahead(1).pop_front();
    std::deque<SheetRow>& first = rows_.ahead(head_rows + footer_.value_or(0));
    const auto first_rows = std::views::take(
        first, static_cast<std::ptrdiff_t>(std::min(
                   head_rows, first.size() - std::min(first.size(), footer_.value_or(0)))));
    columns_ = TableColumns(first_rows);
    const RowsAsCsv head(first_rows, columns_);
    dialect.separator = ',';
    dialect.quotes = true;
    layout_ = csv::find_layout(head.text, dialect, expected);
    const auto above =
        std::ranges::lower_bound(head.offsets, layout_.data_offset) - head.offsets.begin();
    first.erase(first.begin(), first.begin() + above);
    means_strings_ = std::ranges::any_of(first, has_number);
    for (const SheetRow& row : first) {
      for (const SheetCell& cell : row.cells) {
        if (const auto position = columns_.position_of(cell.column); position && cell.is_number())
          percent_lead_[*position] += cell.type == SheetCell::Type::percent ? 1 : -1;
      }
    }
    has_rows_ = !first.empty() && !layout_.names.empty();
    heading_ = {.source = fmt::format("{}, sheet {}", book->archive.name(), quote(sheet.name)),
                .names = layout_.names,
                .traits = {.is_text = true},
                .is_named = layout_.has_header,
                .repeated = layout_.repeated};
  }

  [[nodiscard]] const csv::Layout& layout() const { return layout_; }
  [[nodiscard]] bool has_rows() const { return has_rows_; }

  bool take(const Selection& selection, Block& block) override {
    if (has_ended_) return false;
    if (last_row_ == 0) merges_ = xlsx::merged_rows(book_->archive, sheet_);
    const std::size_t wanted = (std::size_t{64} << 10) / heading_.names.size() + 2;
    // The last rows stay together, so that a footer is seen beside the rows above it.
    const std::size_t kept_back = footer_.value_or(0) + compared_rows;
    std::deque<SheetRow>& waiting = rows_.ahead(wanted + kept_back);
    has_ended_ = waiting.size() < wanted + kept_back;
    if (has_ended_) waiting.resize(waiting.size() - std::min(waiting.size(), footer_.value_or(0)));
    const auto end =
        has_ended_ ? waiting.end() : waiting.begin() + static_cast<std::ptrdiff_t>(wanted);
    const std::vector<SheetRow> rows(std::make_move_iterator(waiting.begin()),
                                     std::make_move_iterator(end));
    waiting.erase(waiting.begin(), end);

    block.reset(heading_, selection);
    block.parse = [] {};
    block.is_last = has_ended_;
    for (const SheetRow& row : rows) add(row, selection, block);
    if (has_ended_ && !footer_) check_footer(rows);
    if (has_ended_) check_formulas(selection);
    return true;
  }

 private:
  static constexpr std::size_t compared_rows = 200;

  struct Merged {
    SheetCell cell;
    std::size_t last_row;
  };

  void add(const SheetRow& row, const Selection& selection, Block& block) {
    const bool keeps_empty = selection.empty_rows == EmptyRows::keep;
    cells_.assign(heading_.names.size(), nullptr);
    for (std::size_t blank = last_row_ + 1; keeps_empty && last_row_ > 0 && blank < row.number;
         ++blank)
      add_cells(blank, selection, block);
    last_row_ = row.number;
    // A remark beside the table is passed over, but not a row that has slipped out of it.
    const bool starts_inside = row.cells.empty() || columns_.position_of(row.cells.front().column);
    for (const SheetCell& cell : row.cells) {
      const std::optional<std::size_t> position = columns_.position_of(cell.column);
      if (!position && starts_inside) continue;
      if (position.value_or(cells_.size()) >= cells_.size())
        throw Error(Failure::file,
                    fmt::format("{}, row {}: {} stands to the right of the table", heading_.source,
                                row.number, quote(cell.text)),
                    "remove it, or give its column a name in the header");
      cells_[position.value()] = &cell;
    }
    fill_merged_cells(row.number);
    if (keeps_empty || !row.cells.empty()) add_cells(row.number, selection, block);
  }

  // Only the first row of a merged cell stores its value. One that starts in the header stays
  // there.
  void fill_merged_cells(std::size_t number) {
    std::erase_if(merged_, [&](const auto& entry) { return entry.second.last_row < number; });
    for (; next_merge_ < merges_.size() && merges_[next_merge_].first.row <= number;
         ++next_merge_) {
      const auto& [first, last] = merges_[next_merge_];
      const std::size_t position = columns_.position_of(first.column - 1).value_or(cells_.size());
      if (first.row == number && position < cells_.size() && cells_[position] != nullptr)
        merged_.insert_or_assign(position, Merged{*cells_[position], last.row});
    }
    for (const auto& [position, merged] : merged_) {
      if (cells_[position] == nullptr) cells_[position] = &merged.cell;
    }
  }

  // A sheet's numbers are on one scale, so a cell that has lost its format follows its column. A
  // model that was not trained on percentages gets the stored shares.
  [[nodiscard]] bool is_in_percent(const Column& column) const {
    const auto lead = percent_lead_.find(column.position);
    return lead != percent_lead_.end() && lead->second > 0 && !column.holds_texts() &&
           (!is_for_a_model_ || column.notation.sign == "%");
  }

  void add_cells(std::size_t number, const Selection& selection, Block& block) {
    using Type = SheetCell::Type;
    for (Column& column : block.table.columns) {
      const SheetCell* const cell = cells_[column.position];
      if (cell == nullptr) {
        column.cells.push_text("");
        continue;
      }
      if (cell->type == Type::unsaved)
        throw unsaved(fmt::format("row {}, column {}", number, quote(column.name)));
      if (cell->is_formula) {
        bool& are_all_zero =
            has_only_zero_formulas_.try_emplace(column.position, true).first->second;
        are_all_zero = are_all_zero && cell->is_zero;
      }
      const bool is_percent = cell->is_number() && is_in_percent(column);
      // A model may have learned short durations as times of day.
      const bool is_number =
          cell->is_number() && (cell->type != Type::duration || column.kind != ColumnKind::date);
      column.types |= {.numbers = is_number,
                       .reals = is_number && cell->number != std::floor(cell->number),
                       .strings = cell->type == Type::string && means_strings_,
                       .percents = is_percent};
      if (column.holds_texts()) {
        column.cells.push_text(cell->text);
      } else if (is_percent) {
        column.cells.push(in_percent(cell->number));
      } else if (is_number && cell->type != Type::integer) {
        column.cells.push(cell->number);
      } else {
        column.cells.push(cell->text);
      }
    }
    for (const std::size_t position : selection.copied)
      block.copied.push_back(cells_[position] != nullptr ? cells_[position]->text : "");
    block.table.lines.push_back(number);
    ++block.table.rows;
  }

  [[nodiscard]] Error unsaved(const std::string& place) const {
    return {Failure::file,
            fmt::format("{}, {}: no value is stored with the formula", heading_.source, place),
            "open the workbook in a spreadsheet program, recalculate it and save it"};
  }

  // Some libraries store 0 with every formula, and leave the rest to the spreadsheet program.
  void check_formulas(const Selection& selection) const {
    for (const Column& column : selection.columns) {
      const auto found = has_only_zero_formulas_.find(column.position);
      if (book_->recalculates && found != has_only_zero_formulas_.end() && found->second)
        throw unsaved("column " + quote(column.name));
    }
  }

  void check_footer(std::span<const SheetRow> rows) const {
    if (rows.empty()) return;
    const RowsAsCsv last(rows.last(std::min(rows.size(), compared_rows)), columns_);
    csv::check_not_footer(heading_.source, layout_, {.text = last.text, .is_first = true},
                          last.offsets.back(), rows.back().number);
  }

  std::shared_ptr<const Workbook> book_;
  Workbook::Sheet sheet_;
  xlsx::SheetRows rows_;
  std::optional<std::size_t> footer_;
  bool is_for_a_model_;
  TableColumns columns_;
  csv::Layout layout_;
  bool means_strings_ = false;  // It is false in a sheet that stores even its numbers as text.
  bool has_rows_ = false;
  bool has_ended_ = false;
  std::size_t last_row_ = 0;
  std::vector<xlsx::Range> merges_;
  std::size_t next_merge_ = 0;

  // These go by a column's position in the table.
  std::vector<const SheetCell*> cells_;
  std::map<std::size_t, Merged> merged_;
  std::map<std::size_t, int>
      percent_lead_;  // The first rows have so many more percentages than other numbers.
  std::map<std::size_t, bool> has_only_zero_formulas_;
};

const Workbook::Sheet& sheet_called(const Workbook& book, const std::string& word) {
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : book.sheets) {
    if (case_folded(sheet.name) == case_folded(word)) return sheet;
    names.push_back(sheet.name);
  }
  if (const std::size_t number = xlsx::index_in(word).value_or(0);
      number >= 1 && number <= names.size())
    return book.sheets[number - 1];
  throw Error(Failure::usage,
              fmt::format("data.sheet: {} has no sheet {}", book.archive.name(), quote(word)),
              "its sheets are " + quote_list(names));
}

const Workbook::Sheet& likeliest_sheet(const std::shared_ptr<const Workbook>& book,
                                       const Dialect& dialect, const Expected& expected,
                                       Notes& notes) {
  std::vector<const Workbook::Sheet*> best;
  std::ptrdiff_t most_names = 0;
  std::size_t tables = 0;
  for (const Workbook::Sheet& sheet : book->sheets) {
    if (sheet.is_hidden) continue;
    const SheetReader reader(book, sheet, dialect, expected);
    if (!reader.has_rows()) continue;
    ++tables;
    const ColumnNames names(reader.heading());
    // To predict, a sheet without the target is as likely to be meant as one with it.
    const std::span wanted =
        std::span(expected.names)
            .first(expected.is_streamed ? expected.needed : expected.names.size());
    const auto found = std::ranges::count_if(
        wanted, [&](const std::string& name) { return names.named(name).has_value(); });
    if (found > most_names) best.clear();
    most_names = std::max(most_names, found);
    if (found == most_names) best.push_back(&sheet);
  }
  if (best.empty()) throw no_rows(book->archive.name());
  std::vector<std::string> names;
  for (const Workbook::Sheet* sheet : best) names.push_back(sheet->name);
  if (best.size() > 1)
    throw Error(Failure::usage,
                fmt::format("{} has several sheets that could be meant: {}", book->archive.name(),
                            quote_list(names)),
                "name one, as in --set data.sheet=" + quote(names.front()));
  if (tables > 1)
    notes.notice(
        {Topic::layout},
        fmt::format("{}: took the sheet {}, which has the columns; data.sheet overrides this",
                    book->archive.name(), quote(names.front())));
  return *best.front();
}

}  // namespace

std::unique_ptr<TableReader> open_workbook(const Archive& archive, const Dialect& dialect,
                                           const Expected& expected, Notes& notes) {
  const auto book = std::make_shared<const Workbook>(archive);
  auto reader =
      std::make_unique<SheetReader>(book,
                                    dialect.sheet ? sheet_called(*book, *dialect.sheet)
                                                  : likeliest_sheet(book, dialect, expected, notes),
                                    dialect, expected);
  if (reader->heading().names.empty()) throw no_rows(reader->heading().source);
  csv::note_layout(reader->heading().source, reader->layout(), notes);
  return reader;
}

}  // namespace vnet
