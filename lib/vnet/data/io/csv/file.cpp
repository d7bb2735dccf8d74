#include "vnet/data/io/csv/file.hpp"

#include <fmt/format.h>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/csv/splitter.hpp"

namespace vnet::csv {
namespace {

// A block and its cells fit in a core's cache, and still outweigh the cost of handing them over.
constexpr std::size_t block_bytes = std::size_t{512} << 10;
// The first read is small, so that scoring a single row touches little memory.
constexpr std::size_t first_read_bytes = std::size_t{32} << 10;
constexpr std::size_t head_lines = 100;

}  // namespace

File::File(ByteSource bytes, const Dialect& dialect, const Expected& expected, Notes& notes)
    : source_(std::move(bytes), dialect.encoding), dialect_(dialect) {
  refuse_foreign_format(source_.bytes());
  fill();
  if (pending_.starts_with("\xef\xbb\xbf")) pending_.erase(0, 3);
  skip_lines(dialect.skip_rows.value_or(0));
  read_head(dialect, expected);

  note_layout(name(), layout_, notes);
}

void File::fill() {
  const std::size_t before = pending_.size();
  const bool expects_little = bytes_read_ == 0 || source_.bytes().is_paused();
  source_ended_ = !source_.append_to(pending_, expects_little ? first_read_bytes : block_bytes);
  bytes_read_ += pending_.size() - before;
}

void File::skip_lines(std::size_t count) {
  std::size_t offset = 0;
  while (count > 0 && !(source_ended_ && offset == pending_.size())) {
    const std::size_t next = next_line(pending_, offset);
    if (next < pending_.size() || source_ended_) {
      offset = next;
      --count;
      ++line_;
      continue;
    }
    pending_.erase(0, std::exchange(offset, 0));
    if (pending_.size() > limits::row_bytes) throw overlong_row();
    fill();
  }
  pending_.erase(0, offset);
}

// Whether the lines so far are all that is needed to answer a writer who has paused.
bool File::starts_table(const Expected& expected) const {
  const std::string_view head = std::string_view(pending_).substr(0, pending_.rfind('\n') + 1);
  check_encoding(head, line_);
  const Layout layout = find_layout(head, dialect_, expected);
  return layout.data_offset < head.size() &&
         (layout.has_header || std::ranges::count(expected.widths, layout.names.size()) > 0);
}

void File::read_head(const Dialect& dialect, const Expected& expected) {
  while (!source_ended_ && pending_.size() <= limits::row_bytes &&
         (count_line_ends(pending_) < head_lines || trim(pending_).empty()) &&
         !(source_.bytes().is_paused() && starts_table(expected))) {
    fill();
  }
  std::string_view head = pending_;
  if (source_ended_) {
    head = head.substr(0, start_of_last_lines(dialect.skip_footer.value_or(0)));
  } else if (source_.bytes().is_paused() && head.ends_with('\n')) {
    has_paused_ = true;
  } else {
    // Not the very last byte, which may be the CR of a CRLF.
    head = head.substr(0, head.find_last_of("\r\n", head.size() - 2) + 1);
    if (head.empty()) check_encoding(std::string_view(pending_).substr(0, first_read_bytes), line_);
    if (head.empty()) throw overlong_row();
    head = std::string_view(pending_).substr(0, next_line(pending_, head.size() - 1));
  }
  check_encoding(head, line_);
  layout_ = find_layout(head, dialect, expected);
  if (layout_.too_wide || layout_.names.size() > limits::columns) throw too_many_columns(name());
  if (layout_.names.empty() && !trim(head).empty()) layout_.names = {"1"};
  pending_.erase(0, layout_.data_offset);
  line_ += layout_.data_line - 1;
}

void File::check_encoding(std::string_view text, std::size_t first_line) const {
  const auto offset = find_invalid_utf8(text);
  if (!offset) return;
  const std::string place =
      fmt::format("{}, line {}", name(), first_line + count_line_ends(text.substr(0, *offset)));
  const std::string encoding = dialect_.encoding.empty() ? "UTF-8" : dialect_.encoding;
  throw Error(Failure::file,
              fmt::format("{}: this is not {} text{}", place, encoding,
                          text[*offset] == 0 ? " (it holds a zero byte)" : ""),
              "save the file as UTF-8, or name its encoding in data.encoding, such as "
              "windows-1252 or utf-16");
}

Error File::overlong_row() const {
  return {Failure::file,
          fmt::format("{}, line {}: the row goes on for more than {}", name(), line_,
                      counted(limits::row_bytes, "byte")),
          "look there for a quote that is never closed; if quotes mean nothing in this file, pass "
          "--set data.quotes=false"};
}

// Where the last `count` lines start that hold more than separators and spaces.
std::size_t File::start_of_last_lines(std::size_t count) const {
  const std::string nothing{' ', '\t', '\r', '\n', layout_.syntax.separator};
  std::size_t start = pending_.size();
  for (; count > 0 && start > 0; --count) {
    const std::size_t content = pending_.find_last_not_of(nothing, start - 1);
    start = content == std::string::npos ? 0 : pending_.find_last_of("\r\n", content) + 1;
  }
  return start;
}

std::optional<Lines> File::next(std::string& buffer) {
  if (finished_) return std::nullopt;
  const std::size_t footer = dialect_.skip_footer.value_or(0);
  const auto awaited_length = [&] {
    return source_.bytes().is_paused()
               ? whole_rows_length(std::string_view(pending_).substr(0, pending_.rfind('\n') + 1),
                                   layout_.syntax)
               : 0;
  };
  std::size_t length = awaited_length();
  while (length == 0 && !source_ended_) {
    if (pending_.size() > limits::row_bytes + 2 * block_bytes) throw overlong_row();
    fill();
    length = awaited_length();
    if (length > 0) break;
    // The last data row is held back with the footer, so the last block is known when it comes.
    const std::size_t safe = start_of_last_lines(footer + 2);
    length = whole_rows_length(std::string_view(pending_).substr(0, safe), layout_.syntax);
  }
  has_paused_ = has_paused_ || source_.bytes().is_paused();
  finished_ = source_ended_;
  if (finished_) length = start_of_last_lines(footer);

  buffer.swap(pending_);
  pending_.assign(buffer, length);
  buffer.resize(length);
  const Lines block{.text = buffer,
                    .first_line = line_,
                    .is_first = blocks_++ == 0,
                    .is_last = finished_,
                    .is_awaited = source_.bytes().is_paused(),
                    .may_have_footer = !dialect_.skip_footer && !has_paused_};
  line_ += count_line_ends(buffer);
  return block;
}

std::optional<double> File::progress() const {
  const auto size = source_.bytes().stored_size();
  if (!size || bytes_read_ == 0) return std::nullopt;
  const auto share = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(whole, 1));
  };
  return share(source_.bytes().stored_offset(), *size) * (1 - share(pending_.size(), bytes_read_));
}

void File::split(const Lines& block, EmptyRows empty_rows, const RowHandler& handle) const {
  check_encoding(block.text, block.first_line);
  const std::size_t skipped = layout_.has_row_names ? 1 : 0;
  const std::size_t width = layout_.names.size();
  const std::vector<std::string_view> no_cells(width);
  std::vector<std::size_t> empty_lines;  // handed over only once a data row follows
  const auto hand_over_empty_rows = [&] {
    for (const std::size_t line : empty_lines) handle(no_cells, line);
    empty_lines.clear();
  };

  Splitter splitter(block.text, layout_.syntax, block.first_line);
  // A line of bare separators is a row of gaps wherever it stands. A blank line is one only between
  // rows.
  const bool at_ends_too = width > 1 && layout_.syntax.separator != whitespace;
  bool after_data = !block.is_first || at_ends_too;
  std::optional<std::size_t> last_row;
  std::size_t last_line = 0;
  for (Row row; splitter.next(row);) {
    if (row.fault == Row::Fault::none && row.blank()) {
      if (empty_rows == EmptyRows::keep && after_data && row.cells.size() >= width) {
        empty_lines.push_back(row.line);
      }
      continue;
    }
    if (dialect_.pad_rows) row.cells.resize(std::max(row.cells.size(), skipped + width));
    if (row.fault != Row::Fault::none || row.cells.size() != skipped + width ||
        row.length > limits::cell_bytes) {
      check_row(name(), layout_, block, row);
    }
    hand_over_empty_rows();
    handle(std::span(row.cells).subspan(skipped, width), row.line);
    after_data = true;
    last_row = row.offset;
    last_line = row.line;
  }
  if (!block.is_last || (at_ends_too && dialect_.skip_footer.value_or(0) == 0))
    hand_over_empty_rows();
  if (block.is_last && last_row && block.may_have_footer) {
    check_not_footer(name(), layout_, block, *last_row, last_line);
  }
}

}  // namespace vnet::csv
