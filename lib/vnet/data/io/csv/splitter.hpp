#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

// Text to cells, as RFC 4180 has it and as people bend it.
namespace vnet::csv {

/// The separator that stands for runs of spaces and tabs.
inline constexpr char whitespace = ' ';

struct Syntax {
  char separator = ',';
  bool quotes = true;
};

struct Row {
  enum class Fault : std::uint8_t { none, unclosed_quote, too_many_cells };

  std::vector<std::string_view> cells;  ///< At least one; valid until the next row.
  std::size_t line = 0;
  std::size_t offset = 0;  ///< Of its first byte in the text.
  std::size_t length = 0;
  Fault fault = Fault::none;

  [[nodiscard]] bool blank() const;
};

class Splitter {
 public:
  Splitter(std::string_view text, Syntax syntax, std::size_t first_line);

  /// Returns false at the end of the text.
  bool next(Row& row);

 private:
  enum class Kind : std::uint8_t { plain, padding, quote, end };

  [[nodiscard]] Kind kind(const char* at) const { return kinds_[static_cast<unsigned char>(*at)]; }
  const char* find_end(const char* at);
  void mark_ends(const char* from);
  const char* read_cell(const char* at, Row& row);
  const char* read_quoted(const char* open, Row& row);
  [[nodiscard]] const char* skip_padding(const char* at) const;

  std::string_view text_;
  const char* cursor_;
  char separator_;
  std::size_t line_;
  std::array<Kind, 256> kinds_{};
  std::deque<std::string> unescaped_;
  // A bit for each of the 64 bytes from `window_` that ends a cell. Looking at one byte at a time
  // would cost a mispredicted branch for every cell.
  const char* window_ = nullptr;
  std::uint64_t ends_ = 0;
};

/// LF, CRLF and CR each count once.
[[nodiscard]] std::size_t count_line_ends(std::string_view text);

/// The offset after the line end at or after `from`, or the text's size.
[[nodiscard]] std::size_t next_line(std::string_view text, std::size_t from);

/// The length of the whole rows at the start of `text`: up to its last line end outside quotes.
[[nodiscard]] std::size_t whole_rows_length(std::string_view text, Syntax syntax);

}  // namespace vnet::csv
