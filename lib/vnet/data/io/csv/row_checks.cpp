#include "vnet/data/io/csv/row_checks.hpp"

#include <fmt/format.h>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet::csv {
namespace {

// 0 if a whole row follows, since then the table has not ended.
std::size_t footer_lines(std::string_view text, Syntax syntax, std::size_t width) {
  Splitter splitter(text, syntax, 1);
  std::size_t count = 0;
  for (Row row; splitter.next(row);) {
    if (row.blank()) continue;
    if (row.cells.size() == width) return 0;
    ++count;
  }
  return count;
}

bool names_a_total(std::string_view cell) {
  constexpr std::array<std::string_view, 9> words{
      "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "合計"};
  std::string word = case_folded(cell);
  if (word.ends_with(':')) word.pop_back();
  return std::ranges::count(words, word) > 0;
}

}  // namespace

Error too_many_columns(const std::string& place) {
  return {Failure::file, place + ": a row has more than " + counted(limits::columns, "cell"),
          "a table has a row for each sample; check that this one is not transposed"};
}

void check_row(const std::string& file, const Layout& layout, const Lines& block, const Row& row) {
  const std::string place = fmt::format("{}, line {}", file, row.line);
  if (row.fault == Row::Fault::too_many_cells) throw too_many_columns(place);
  if (row.fault == Row::Fault::unclosed_quote) {
    throw Error(Failure::file, place + ": a quote is opened and not closed",
                R"(close it, and write a quote inside a quoted cell twice: "5"" disk"; )"
                "if quotes mean nothing in this file, pass --set data.quotes=false");
  }
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (row.cells[i].size() <= limits::cell_bytes) continue;
    throw Error(Failure::file,
                fmt::format("{}: cell {} is longer than {}", place, i + 1,
                            counted(limits::cell_bytes, "byte")),
                "shorten it, or look there for a stray quote");
  }
  const std::size_t width = layout.names.size() + (layout.has_row_names ? 1 : 0);
  if (row.cells.size() >= width &&
      std::ranges::all_of(std::span(row.cells).subspan(width), &std::string_view::empty)) {
    return;
  }

  const std::string_view rest = block.text.substr(row.offset);
  std::string hint =
      row.cells.size() > width
          ? "put quotes around a cell that holds the separator, or set data.separator"
          : "give the row a cell for each column; if rows leave off their last empty cells, pass "
            "--set data.pad_rows=true";
  if (layout.syntax.quotes && layout.syntax.separator == '\t' &&
      rest.substr(0, row.length).find('"') != std::string_view::npos)
    hint = "if quotes mean nothing in this file, pass --set data.quotes=false; else " + hint;
  constexpr std::size_t longest_footer = 10;
  const std::size_t remaining = block.is_last ? footer_lines(rest, layout.syntax, width) : 0;
  if (remaining > 0 && remaining <= longest_footer) {
    hint = fmt::format("if the table has ended here, set data.skip_footer to {}; else {}",
                       remaining, hint);
  }
  throw Error(Failure::file,
              fmt::format("{}: the row has {}, but the table has {}: {}", place,
                          counted(row.cells.size(), "cell"), counted(width, "column"),
                          quote(rest.substr(0, row.length))),
              hint);
}

void check_not_footer(const std::string& file, const Layout& layout, const Lines& block,
                      std::size_t offset, std::size_t line) {
  const std::string_view text = block.text;
  Splitter splitter(text.substr(offset), layout.syntax, line);
  Row row;
  splitter.next(row);
  const auto label = std::ranges::find_if_not(row.cells, &std::string_view::empty);
  // A value that other rows have too is a category, and a file of one row has no footer.
  if (label == row.cells.end() || text.substr(0, offset).find(*label) != std::string_view::npos ||
      (offset == 0 && block.is_first)) {
    return;
  }
  const bool lone_sentence =
      row.cells.size() > 2 && label == row.cells.begin() &&
      label->find(' ') != std::string_view::npos && !read_number(*label) && !read_date(*label) &&
      std::all_of(label + 1, row.cells.end(), [](auto cell) { return cell.empty(); });
  if (lone_sentence || names_a_total(*label))
    throw footer_error(file, line, "it says " + quote(*label));
}

}  // namespace vnet::csv
