#include "vnet/data/io/csv/splitter.hpp"

#include <algorithm>
#include <bit>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"

namespace vnet::csv {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != none && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

bool starts_cell(std::string_view text, std::size_t at, char separator) {
  for (; at > 0; --at) {
    const char before = text[at - 1];
    if (before == separator || is_line_end(before)) return true;
    if (before != ' ' && before != '\t') return false;
    if (separator == whitespace) return true;
  }
  return true;
}

// One quote for two, and one spelling of a line break whatever the file's line ends are.
std::string unescape(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 0; i < quoted.size(); ++i) {
    text += quoted[i] == '\r' ? '\n' : quoted[i];
    if (quoted[i] == '"' || quoted.substr(i).starts_with("\r\n")) ++i;
  }
  return text;
}

// Nearly every cell starts and ends with visible ASCII and needs no look at Unicode spaces.
inline std::string_view trimmed(std::string_view cell) {
  const auto visible = [](char c) { return static_cast<signed char>(c) > ' '; };
  return cell.empty() || (visible(cell.front()) && visible(cell.back())) ? cell : trim(cell);
}

}  // namespace

bool Row::blank() const {
  return std::ranges::all_of(cells, [](std::string_view cell) { return cell.empty(); });
}

Splitter::Splitter(std::string_view text, Syntax syntax, std::size_t first_line)
    : text_(text), cursor_(text.begin()), separator_(syntax.separator), line_(first_line) {
  kinds_[' '] = kinds_['\t'] = separator_ == whitespace ? Kind::end : Kind::padding;
  if (syntax.quotes) kinds_['"'] = Kind::quote;
  kinds_['\n'] = kinds_['\r'] = kinds_[static_cast<unsigned char>(separator_)] = Kind::end;
  mark_ends(cursor_);
}

void Splitter::mark_ends(const char* from) {
  std::array<char, 64> bytes;
  bytes.fill('\n');  // past the text, so that its end ends a cell too
  std::copy_n(from, std::min(std::ssize(bytes), text_.end() - from), bytes.begin());
  const char separator = separator_;
  const char other = separator == whitespace ? '\t' : separator;
  for (char& c : bytes)
    c = static_cast<char>((c == separator) | (c == other) | (c == '\n') | (c == '\r'));

  constexpr std::uint64_t low_bits_to_top_byte = 0x0102040810204080;
  window_ = from;
  ends_ = 0;
  int shift = 0;
  for (const std::uint64_t flags : std::bit_cast<std::array<std::uint64_t, 8>>(bytes)) {
    ends_ |= flags * low_bits_to_top_byte >> 56 << shift;
    shift += 8;
  }
}

// `at` never moves back from one call to the next.
inline const char* Splitter::find_end(const char* at) {
  while (at - window_ >= 64 || ends_ >> (at - window_) == 0) {
    at = std::max(at, window_ + 64);
    mark_ends(at);
  }
  return at + std::countr_zero(ends_ >> (at - window_));
}

const char* Splitter::skip_padding(const char* at) const {
  while (at != text_.end() && (*at == ' ' || *at == '\t') &&
         (*at != separator_ || separator_ == whitespace)) {
    ++at;
  }
  return at;
}

// Returns null if the quotes turn out to be part of the text, as in `"Big" Jim`.
const char* Splitter::read_quoted(const char* open, Row& row) {
  const std::string_view rest(open, text_.end());
  const std::size_t close = closing_quote(rest, 0);
  if (close == none) {
    row.fault = Row::Fault::unclosed_quote;
    row.cells.emplace_back();
    return text_.end();
  }
  const std::string_view inside = rest.substr(1, close - 1);
  const char* const after =
      separator_ == whitespace ? open + close + 1 : skip_padding(open + close + 1);
  if (after != text_.end() && kind(after) != Kind::end) {
    if (std::ranges::none_of(inside, [this](const char& c) { return kind(&c) == Kind::end; })) {
      return nullptr;
    }
    row.fault = Row::Fault::unclosed_quote;  // what closed it was the start of another cell
  }
  if (std::ranges::none_of(inside, [](char c) { return c == '"' || is_line_end(c); })) {
    row.cells.push_back(trimmed(inside));
  } else {
    line_ += count_line_ends(inside);
    row.cells.push_back(trim(unescaped_.emplace_back(unescape(inside))));
  }
  return find_end(after);
}

inline const char* Splitter::read_cell(const char* at, Row& row) {
  const char* const end = text_.end();
  if (at != end && kind(at) != Kind::plain) {
    at = skip_padding(at);
    if (at != end && kind(at) == Kind::quote) {
      if (const char* const after = read_quoted(at, row)) return after;
    }
  }
  const char* const after = find_end(at);
  row.cells.push_back(trimmed({at, after}));
  return after;
}

bool Splitter::next(Row& row) {
  const char* const end = text_.end();
  const char* at = cursor_;
  if (at == end) return false;
  row.cells.clear();
  row.line = line_;
  row.offset = static_cast<std::size_t>(at - text_.begin());
  row.fault = Row::Fault::none;
  unescaped_.clear();
  while (true) {
    at = read_cell(at, row);
    if (separator_ == whitespace) at = skip_padding(at);
    if (at == end || is_line_end(*at)) break;
    if (separator_ != whitespace) ++at;
    if (row.cells.size() > limits::columns) {
      row.fault = Row::Fault::too_many_cells;
      at = std::find_if(at, end, is_line_end);
      break;
    }
  }
  row.length = static_cast<std::size_t>(at - cursor_);
  cursor_ = at + (at == end ? 0 : std::string_view(at, end).starts_with("\r\n") ? 2 : 1);
  ++line_;
  return true;
}

std::size_t count_line_ends(std::string_view text) {
  if (text.empty()) return 0;
  std::size_t count = is_line_end(text.back()) ? 1 : 0;
  // Byte-wide sums over short stretches vectorise several times better than one wide sum.
  constexpr std::size_t stretch = 240;
  for (std::size_t start = 0; start + 1 < text.size(); start += stretch) {
    const std::size_t stop = std::min(start + stretch, text.size() - 1);
    std::uint8_t found = 0;
    for (std::size_t i = start; i < stop; ++i) {
      found += static_cast<std::uint8_t>((text[i] == '\n') |
                                         ((text[i] == '\r') & (text[i + 1] != '\n')));
    }
    count += found;
  }
  return count;
}

std::size_t next_line(std::string_view text, std::size_t from) {
  const std::size_t end = text.find_first_of("\r\n", from);
  if (end == none) return text.size();
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

std::size_t whole_rows_length(std::string_view text, Syntax syntax) {
  std::size_t length = 0;
  for (std::size_t from = 0;;) {
    std::size_t open = syntax.quotes ? text.find('"', from) : none;
    while (open != none && !starts_cell(text, open, syntax.separator))
      open = text.find('"', open + 1);
    for (std::size_t at = std::min(open, text.size()); at > from; --at) {
      if (!is_line_end(text[at - 1])) continue;
      length = at;
      break;
    }
    const std::size_t close = open == none ? none : closing_quote(text, open);
    if (close == none) return length;
    from = close + 1;
  }
}

}  // namespace vnet::csv
