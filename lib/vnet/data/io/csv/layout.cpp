#include "vnet/data/io/csv/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "vnet/core/text.hpp"
#include "vnet/data/io/csv/preview.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/odd_cells.hpp"

namespace vnet::csv {
namespace {

bool is_value(std::string_view cell) { return read_number(cell) || read_date(cell); }

bool counts_from_zero(const Preview::Row& row) {
  // pandas leaves the cell above its index empty.
  const std::size_t first = row.cells.front().empty() ? 1 : 0;
  for (std::size_t i = first; i < row.extent(); ++i) {
    if (row.cells[i] != std::to_string(i - first)) return false;
  }
  return row.extent() > first + 1;
}

// Tells titles, the header and the data apart among a preview's rows.
class TableFinder {
 public:
  TableFinder(const Preview& preview, const Expected& expected)
      : rows_(preview.rows), width_(preview.width), expected_(expected), holds_values_(width_) {
    // The later rows are the ones that are surely data.
    std::vector<int> balance(width_);
    for (std::size_t i = rows_.size() / 2; i < rows_.size(); ++i) {
      if (rows_[i].cells.size() != width_) continue;
      for (std::size_t column = 0; column < width_; ++column) {
        const std::string& cell = rows_[i].cells[column];
        if (is_default_missing(cell)) continue;
        const bool value = is_value(cell);
        balance[column] += value ? 1 : -1;
        holds_values_[column] = balance[column] >= 0 && (value || holds_values_[column]);
      }
      most_filled_ = std::max(most_filled_, rows_[i].filled());
      extent_ = std::max(extent_, rows_[i].extent());
    }
    has_values_ = std::ranges::count(holds_values_, true) > 0;
    first_full_data_ = find(0, [this](const auto& row) { return is_data(row) && is_full(row); });
  }

  [[nodiscard]] std::optional<std::size_t> header() const {
    if (const auto named = row_with_names()) return named;
    if (!has_values_) return header_of_text();
    if (first_full_data_ < rows_.size() && counts_from_zero(rows_[first_full_data_]) &&
        !(first_full_data_ > 0 && may_be_header(rows_[first_full_data_ - 1]))) {
      return first_full_data_;
    }
    for (std::size_t i = first_full_data_; i-- > 0;) {
      if (may_be_header(rows_[i])) return i;
    }
    if (!rows_.empty() && counts_from_zero(rows_.front())) return 0;
    // So that rows which leave off their last cells are refused as such.
    if (!rows_.empty() && rows_.front().cells.size() > width_ && !is_data_like(0) &&
        rows_.front().count_names(expected_) > 0)
      return 0;
    return std::nullopt;
  }

  [[nodiscard]] std::size_t first_full_row() const {
    const std::size_t full = find(0, [this](const auto& row) { return is_full(row); });
    return full < rows_.size() ? full : 0;
  }

  /// Of a table with no header. A short row of numbers is data too, to be refused as such.
  [[nodiscard]] std::size_t first_data_row() const {
    const std::size_t first = find(0, [this](const Preview::Row& row) {
      const auto values = static_cast<std::size_t>(std::ranges::count_if(row.cells, is_value));
      return row.faulty || (values > 1 && 2 * values > row.filled()) ||
             (has_values_ ? is_data(row)
                          : row.cells.size() == width_ && (row.filled() > 1 || width_ < 3));
    });
    return first < rows_.size() ? first : 0;
  }

  /// Whether a row has short words of its own, and no value, where the others have numbers.
  [[nodiscard]] bool holds_units(std::size_t index) const {
    constexpr std::size_t longest_unit = 20;
    constexpr std::size_t fewest_rows_below = 6;
    if (index + fewest_rows_below >= rows_.size() || rows_[index].cells.size() != width_)
      return false;
    std::size_t words = 0;
    for (std::size_t column = 0; column < width_; ++column) {
      const std::string& cell = rows_[index].cells[column];
      if (!holds_values_[column] || is_default_missing(cell) || is_known_marker(cell)) continue;
      // The second row of a survey's header has words such as "Response".
      const bool is_a_name = cell.size() > 4 && cell[0] >= 'A' && cell[0] <= 'Z' &&
                             std::ranges::all_of(cell.substr(0, 5), is_letter);
      if (cell.size() > longest_unit || is_a_name || read_amount(cell) || read_date(cell) ||
          comes_again(index, column))
        return false;
      ++words;
    }
    const auto markers =
        static_cast<std::size_t>(std::ranges::count_if(rows_[index].cells, is_known_marker));
    return words > 1 || (words == 1 && rows_[index].filled() == 1 + markers && width_ > 2);
  }

 private:
  template <class Predicate>
  [[nodiscard]] std::size_t find(std::size_t from, const Predicate& predicate) const {
    while (from < rows_.size() && !predicate(rows_[from])) ++from;
    return from;
  }

  // R's write.table leaves the header one cell short.
  [[nodiscard]] bool spans_table(const Preview::Row& row) const {
    return row.cells.size() + 1 >= std::min(width_, extent_) && row.extent() <= width_ &&
           (row.cells.size() > 1 || width_ <= 2);
  }

  [[nodiscard]] bool is_full(const Preview::Row& row) const {
    const bool spare = row.cells.size() < width_ || row.cells.front().empty();
    return spans_table(row) && row.filled() + (spare ? 1 : 0) >= most_filled_;
  }

  [[nodiscard]] bool is_data(const Preview::Row& row) const {
    if (row.cells.size() < extent_) return false;
    std::size_t values = 0;
    std::size_t texts = 0;
    for (std::size_t column = 0; column < extent_; ++column) {
      if (!holds_values_[column] || is_default_missing(row.cells[column])) continue;
      ++(is_value(row.cells[column]) ? values : texts);
    }
    return values >= texts && (values > 0 || row.filled() > 1 || is_default_missing(row.cells[0]));
  }

  // A lone cell above two columns is a title, unless it is known as a name.
  [[nodiscard]] bool may_be_header(const Preview::Row& row) const {
    const auto values = static_cast<std::size_t>(std::ranges::count_if(row.cells, is_value));
    return is_full(row) && !is_data(row) && (row.filled() > 1 || width_ == 1) &&
           (row.cells.size() >= extent_ || 2 * values < row.filled());
  }

  [[nodiscard]] std::optional<std::size_t> row_with_names() const {
    std::optional<std::size_t> best;
    std::pair<std::size_t, std::size_t> best_score;
    for (std::size_t i = 0; i < rows_.size() && i <= first_full_data_; ++i) {
      const Preview::Row& row = rows_[i];
      const std::pair score(row.count_names(expected_), row.filled());
      // A label may equal its column's name, as "y" does in a column of "y" and "n".
      const bool named = score.first > 0 && !(is_data_like(i) && recurs_below(i, true));
      if (named && (spans_table(row) || score.first > 1 || is_last_before_data(i)) &&
          score > best_score) {
        best = i;
        best_score = score;
      }
    }
    return best;
  }

  [[nodiscard]] bool is_data_like(std::size_t index) const {
    return has_values_ ? is_data(rows_[index]) : index > first_full_row();
  }

  // So that a header of the wrong width is still taken for one, and the rows are refused.
  [[nodiscard]] bool is_last_before_data(std::size_t index) const {
    return index + 1 == first_full_data_ && rows_[index].filled() > 1;
  }

  [[nodiscard]] bool recurs_below(std::size_t index, bool names_only) const {
    const std::vector<std::string>& cells = rows_[index].cells;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (cells[column].empty() || (names_only && is_value(cells[column]))) continue;
      if (comes_again(index, column)) return true;
    }
    return false;
  }

  [[nodiscard]] bool comes_again(std::size_t index, std::size_t column) const {
    const auto same = [&](const Preview::Row& row) {
      return column < row.cells.size() && row.cells[column] == rows_[index].cells[column];
    };
    return find(index + 1, same) < rows_.size();
  }

  // With no column of numbers to go by, a header is a row whose cells never come again.
  [[nodiscard]] std::optional<std::size_t> header_of_text() const {
    constexpr std::size_t rows_to_judge_by = 8;
    const std::size_t first = first_full_row();
    if (rows_.size() < rows_to_judge_by || recurs_below(first, false)) return std::nullopt;
    return first;
  }

  const std::vector<Preview::Row>& rows_;
  std::size_t width_;
  const Expected& expected_;
  std::vector<bool> holds_values_;
  bool has_values_ = false;
  std::size_t most_filled_ = 0;
  std::size_t extent_ = 0;
  std::size_t first_full_data_ = 0;
};

void name_columns(Layout& layout, const Preview::Row& header, std::size_t count) {
  std::map<std::string, std::size_t> uses;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string name =
        composed(i == 0 ? without_comment_mark(header.cells[i]) : header.cells[i]);
    layout.names.push_back(name.empty() ? unnamed_column(i) : name);
    uses[layout.names.back()] = 0;
  }
  for (std::string& name : layout.names) {
    std::size_t& used = uses[name];
    if (used++ == 0) continue;
    if (used == 2) layout.repeated.push_back(name);
    while (uses.contains(fmt::format("{}.{}", name, used - 1))) ++used;
    name = fmt::format("{}.{}", name, used - 1);
  }
}

// The columns up to the last that holds anything, in rows of the usual width.
std::size_t data_extent(const Preview& preview, std::size_t first_row) {
  std::size_t extent = 0;
  for (std::size_t i = first_row; i < preview.rows.size(); ++i) {
    if (preview.rows[i].cells.size() == preview.width)
      extent = std::max(extent, preview.rows[i].extent());
  }
  return extent;
}

// R numbers or names every row differently; data that merely has a cell too many does not.
bool starts_with_row_names(const Preview& preview, std::size_t first_row) {
  std::set<std::string_view> seen;
  for (std::size_t i = first_row; i < preview.rows.size(); ++i) {
    const Preview::Row& row = preview.rows[i];
    if (row.cells.size() != preview.width) continue;
    const double number = plain_number(row.cells.front()).value_or(0);
    if (number != std::floor(number) || !seen.insert(row.cells.front()).second) return false;
  }
  return true;
}

void read_header(Layout& layout, const Preview& preview, std::size_t index) {
  const Preview::Row& header = preview.rows[index];
  const std::size_t extent = data_extent(preview, index + 1);
  layout.has_header = true;
  layout.has_row_names =
      extent == header.cells.size() + 1 && starts_with_row_names(preview, index + 1);
  name_columns(layout, header, std::clamp(extent, header.extent(), header.cells.size()));
}

void number_columns(Layout& layout, const Preview& preview, std::size_t first_row,
                    const Expected& expected) {
  // Empty cells at the end of every row are either padding or missing values.
  std::size_t width = data_extent(preview, first_row);
  const auto fitting = std::ranges::find_if(expected.widths, [&](std::size_t wanted) {
    return wanted >= width && wanted <= preview.width;
  });
  if (fitting != expected.widths.end()) width = *fitting;
  for (std::size_t i = 1; i <= width; ++i) layout.names.push_back(std::to_string(i));
}

// The dashes that database shells draw under a header.
bool is_rule(std::string_view line, char separator) {
  return line.find("---") != std::string_view::npos &&
         line.find_first_not_of(std::string("-+|: \t\r\n") + separator) == std::string_view::npos;
}

// Excel's `sep=;` line.
std::optional<char> announced_separator(std::string_view line) {
  const std::string text = ascii_lower(line.substr(line.starts_with('"') ? 1 : 0, 5));
  if (text.size() < 5 || !text.starts_with("sep=") || line.size() > 16) return std::nullopt;
  return std::string_view("\"\r\n").find(text[4]) == std::string_view::npos ? std::optional(text[4])
                                                                            : std::nullopt;
}

}  // namespace

void note_layout(const std::string& source, const Layout& layout, Notes& notes) {
  if (!layout.skipped.empty()) {
    notes.notice(
        {Topic::layout},
        fmt::format("{}: skipped {} above the table: {}; data.skip_rows overrides this", source,
                    counted(layout.skipped.size(), "line"), quote_list(layout.skipped, 3)));
  }
  if (layout.has_units)
    notes.notice({Topic::layout}, source + ": skipped the row of units under the header");
  if (layout.has_row_names) {
    notes.notice({Topic::layout},
                 source +
                     ": the header is one cell short, so the first column is taken for row "
                     "names and left out");
  }
  if (!layout.repeated.empty()) {
    notes.warn({Topic::layout},
               fmt::format("{}: the header repeats {}; later ones are named like {}", source,
                           quote_list(layout.repeated), quote(layout.repeated.front() + ".1")));
  }
}

std::string unnamed_column(std::size_t position) { return fmt::format("Unnamed: {}", position); }

Layout find_layout(std::string_view head, const Dialect& dialect, const Expected& expected) {
  const std::optional<char> announced = announced_separator(head.substr(0, next_line(head, 0)));
  const std::size_t start = announced && !dialect.skip_rows ? next_line(head, 0) : 0;
  const std::string_view text = head.substr(start);
  const Preview preview = take_preview(text, dialect.separator ? dialect.separator : announced,
                                       dialect.quotes, expected);

  Layout layout;
  layout.syntax = {preview.separator, dialect.quotes};
  layout.data_offset = head.size();
  layout.too_wide = preview.too_wide;
  if (preview.rows.empty() || preview.too_wide) return layout;

  const TableFinder finder(preview, expected);
  const std::size_t none = preview.rows.size();
  std::size_t header = dialect.header == false ? none : finder.header().value_or(none);
  if (dialect.header == true && header == none) header = finder.first_full_row();
  std::size_t first_row = header != none ? header : finder.first_data_row();
  // With data.skip_rows, the table starts where the user says; the caller has dropped those lines.
  if (dialect.skip_rows) first_row = 0;
  if (dialect.header == false && !dialect.skip_rows)
    first_row = std::min(first_row, finder.first_full_row());

  for (std::size_t i = 0; i < first_row; ++i) {
    layout.skipped.emplace_back(text.substr(preview.rows[i].offset, preview.rows[i].length));
  }
  const Preview::Row& first = preview.rows[first_row];
  if (header != none && !first.faulty) {
    read_header(layout, preview, first_row);
    std::size_t below = next_line(text, first.offset + first.length);
    if (is_rule(text.substr(below, next_line(text, below) - below), preview.separator))
      below = next_line(text, below);
    Splitter rest(text.substr(below), layout.syntax, 1);
    std::size_t end = below;
    Row row;
    layout.has_units = dialect.header_rows == 1 &&
                       end == next_line(text, first.offset + first.length) &&
                       finder.holds_units(first_row + 1);
    if (layout.has_units) {
      const Preview::Row& units = preview.rows[first_row + 1];
      end = next_line(text, units.offset + units.length);
    }
    for (std::size_t count = 1; count < dialect.header_rows && rest.next(row); ++count)
      end = next_line(text, below + row.offset + row.length);
    layout.data_offset = start + end;
  } else {
    number_columns(layout, preview, first_row, expected);
    layout.data_offset = start + first.offset;
  }
  layout.data_line = 1 + count_line_ends(head.substr(0, layout.data_offset));
  return layout;
}

}  // namespace vnet::csv
