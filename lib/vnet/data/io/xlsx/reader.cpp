#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/io/column_names.hpp"
#include "vnet/data/io/csv/layout.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/csv/writer.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/io/xlsx/sheet.hpp"

namespace vnet {
namespace {

using xlsx::SheetCell;
using xlsx::SheetRow;
using xlsx::Workbook;

// Titles, the header and a footer are found as in CSV, on some rows that are written as that.
struct RowsAsCsv {
  std::string text;
  std::vector<std::size_t> offsets;

  template <class Rows>
  RowsAsCsv(const Rows& rows, std::size_t most) {
    constexpr std::size_t enough_bytes = 4 << 20;
    std::size_t width = 1;
    for (std::size_t i = 0; i < std::min(rows.size(), most); ++i)
      width = std::max(width, rows[i].cells.empty() ? 0 : rows[i].cells.back().column + 1);
    for (std::size_t i = 0; i < std::min(rows.size(), most) && text.size() < enough_bytes; ++i) {
      offsets.push_back(text.size());
      std::size_t column = 0;
      for (const SheetCell& cell : rows[i].cells) {
        text.append(cell.column - std::exchange(column, cell.column), ',');
        text += csv::as_cell(cell.text, ',');
      }
      text.append(width - 1 - column, ',') += '\n';
    }
  }
};

bool has_number(const SheetRow& row) {
  return std::ranges::any_of(row.cells, &SheetCell::is_number);
}

class SheetReader final : public TableReader {
 public:
  SheetReader(const std::shared_ptr<const Workbook>& book, const Workbook::Sheet& sheet,
              Dialect dialect, const Expected& expected)
      : rows_(book, sheet), footer_(dialect.skip_footer), recalculates_(book->recalculates) {
    constexpr std::size_t head_rows = 300;
    while (!rows_.ahead(1).empty() &&
           rows_.ahead(1).front().number <= dialect.skip_rows.value_or(0))
      rows_.ahead(1).pop_front();
    std::deque<SheetRow>& first = rows_.ahead(head_rows + footer_.value_or(0));
    const RowsAsCsv head(
        first, std::min(head_rows, first.size() - std::min(first.size(), footer_.value_or(0))));
    dialect.separator = ',';
    dialect.quotes = true;
    layout_ = csv::find_layout(head.text, dialect, expected);
    const auto above =
        std::ranges::lower_bound(head.offsets, layout_.data_offset) - head.offsets.begin();
    first.erase(first.begin(), first.begin() + above);
    means_strings_ = std::ranges::any_of(first, has_number);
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

  struct Formulas {
    std::size_t count = 0;
    bool are_all_zero = true;
  };

  void add(const SheetRow& row, const Selection& selection, Block& block) {
    const bool keeps_empty = selection.empty_rows == EmptyRows::keep;
    cells_.assign(heading_.names.size(), nullptr);
    for (std::size_t blank = last_row_ + 1; keeps_empty && last_row_ > 0 && blank < row.number;
         ++blank)
      add_cells(blank, selection, block);
    last_row_ = row.number;
    for (const SheetCell& cell : row.cells) {
      if (cell.column >= cells_.size())
        throw Error(Failure::file,
                    fmt::format("{}, row {}: {} stands to the right of the table", heading_.source,
                                row.number, quote(cell.text)),
                    "remove it, or give its column a name in the header");
      cells_[cell.column] = &cell;
    }
    if (keeps_empty || !row.cells.empty()) add_cells(row.number, selection, block);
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
        auto& [count, are_all_zero] = formulas_[column.position];
        ++count;
        are_all_zero = are_all_zero && cell->text == "0";
      }
      column.types |= {.numbers = cell->is_number(),
                       .reals = cell->type == Type::real,
                       .strings = cell->type == Type::string && means_strings_};
      if (column.holds_texts()) {
        column.cells.push_text(cell->text);
      } else if (cell->type == Type::real) {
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
      const auto found = formulas_.find(column.position);
      if (recalculates_ && found != formulas_.end() && found->second.count > 1 &&
          found->second.are_all_zero)
        throw unsaved("column " + quote(column.name));
    }
  }

  void check_footer(std::span<const SheetRow> rows) const {
    if (rows.empty()) return;
    const RowsAsCsv last(rows.last(std::min(rows.size(), compared_rows)), compared_rows);
    csv::check_not_footer(heading_.source, layout_, {.text = last.text, .is_first = true},
                          last.offsets.back(), rows.back().number);
  }

  xlsx::SheetRows rows_;
  std::optional<std::size_t> footer_;
  bool recalculates_;
  csv::Layout layout_;
  bool means_strings_ = false;  // not so in a sheet that stores even its numbers as text
  bool has_rows_ = false;
  bool has_ended_ = false;
  std::size_t last_row_ = 0;
  std::vector<const SheetCell*> cells_;       // of the row at hand, by column
  std::map<std::size_t, Formulas> formulas_;  // by column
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
