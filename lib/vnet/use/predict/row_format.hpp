#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/core/notes.hpp"

namespace vnet {

struct RowStyle {
  enum class Format : std::uint8_t { csv, tsv, jsonl };

  Format format = Format::csv;
  bool escape_formulas = true;
  bool escape_controls = false;  ///< For a terminal.

  [[nodiscard]] char delimiter() const { return format == Format::tsv ? '\t' : ','; }
};

inline constexpr Names<RowStyle::Format, 3> row_format_names{{"csv", "tsv", "jsonl"}};

/// Text, and how many of its cells got an apostrophe so that no spreadsheet runs them.
struct RowText {
  std::string text;
  std::size_t escaped = 0;
};

/// Writes rows as CSV, TSV or JSON Lines. Several threads may share one.
class RowFormat {
 public:
  /// One row, which takes a value for each column in turn.
  class Row {
   public:
    Row(const RowFormat& format, RowText& out) : format_(&format), out_(&out) {}

    void text(std::string_view text);
    void number(double value, bool as_float = false);
    void gap();
    /// What `as_cell` gave, or a number as JSON spells it.
    void cell(const RowText& cell);

   private:
    void open();
    void close();

    const RowFormat* format_;
    RowText* out_;
    std::size_t column_ = 0;
  };

  /// The columns that `--keep` names come first.
  RowFormat(std::vector<std::string> kept, std::span<const std::string> others, RowStyle style);

  [[nodiscard]] RowText header() const;

  /// A row that has the kept cells, of which `kept` has those of all rows.
  [[nodiscard]] Row start_row(std::span<const std::string> kept, std::size_t row,
                              RowText& out) const;

 private:
  RowStyle style_;
  std::size_t kept_;
  std::vector<std::string> names_;
  std::vector<std::string> leads_;  // what stands before each column's value
};

[[nodiscard]] RowText as_cell(std::string_view text, RowStyle style);

}  // namespace vnet
