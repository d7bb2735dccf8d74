#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vnet/core/notes.hpp"
#include "vnet/data/io/csv/layout.hpp"
#include "vnet/data/io/csv/text_source.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet::csv {

/// A run of whole rows.
struct Lines {
  std::string_view text;
  std::size_t first_line = 1;
  bool is_first = false;
  bool is_last = false;
  bool is_awaited = false;
  bool may_have_footer = true;
};

/// A CSV file as a stream of blocks, which several threads may cut into cells at once.
class File {
 public:
  using RowHandler = std::function<void(std::span<const std::string_view> cells, std::size_t line)>;

  File(ByteSource bytes, const Dialect& dialect, const Expected& expected, Notes& notes);

  [[nodiscard]] const std::string& name() const { return source_.bytes().name(); }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// How much of the file has been handed out in blocks, if its size is known.
  [[nodiscard]] std::optional<double> progress() const;

  /// Moves the next block into `buffer`. Nothing after the last one.
  [[nodiscard]] std::optional<Lines> next(std::string& buffer);
  /// Calls `handle` for each row, with one cell for each of the layout's names.
  void split(const Lines& block, EmptyRows empty_rows, const RowHandler& handle) const;

 private:
  void fill();
  void skip_lines(std::size_t count);
  [[nodiscard]] bool starts_table(const Expected& expected) const;
  void read_head(const Dialect& dialect, const Expected& expected);
  void check_encoding(std::string_view text, std::size_t first_line) const;
  [[nodiscard]] std::size_t start_of_last_lines(std::size_t count) const;
  [[nodiscard]] Error overlong_row() const;

  TextSource source_;
  Dialect dialect_;
  Layout layout_;
  std::string pending_;
  std::size_t line_ = 1;
  std::size_t bytes_read_ = 0;
  std::size_t blocks_ = 0;
  bool source_ended_ = false;
  bool finished_ = false;
  bool has_paused_ = false;
};

}  // namespace vnet::csv
