#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vnet/data/io/xlsx/ranges.hpp"

namespace vnet::xlsx {

struct SheetCell {
  enum class Type : std::uint8_t {
    integer,
    real,
    percent,   ///< Its number is the stored one, so 0.3 for 30%.
    duration,  ///< Its number is in seconds, and its text is as a stopwatch shows it.
    string,
    spelled,  ///< A date, a time or a flag, which its text tells.
    unsaved,  ///< A formula without a stored value.
  };

  std::size_t column;
  Type type;
  std::string text;  ///< As a CSV file would hold it.
  double number = 0;
  bool is_formula = false;
  bool is_zero = false;  ///< Whether 0 is stored, whatever the format makes of it.

  [[nodiscard]] bool is_number() const { return type < Type::string; }
};

/// Only its cells that hold something, from left to right. An error such as #N/A holds nothing.
struct SheetRow {
  std::size_t number = 0;  ///< From 1.
  std::vector<SheetCell> cells{};
  bool has_error = false;
};

/// Reads a sheet's rows as they are needed, without the blank ones.
class SheetRows final : private XmlHandler {
 public:
  /// The cells of the `skipped` ranges count as blank.
  SheetRows(std::shared_ptr<const Workbook> book, const Workbook::Sheet& sheet,
            std::vector<Range> skipped);

  /// At least so many rows, unless the sheet ends first. The caller takes them from the front.
  [[nodiscard]] std::deque<SheetRow>& ahead(std::size_t count);

 private:
  void start(std::string_view element, Attributes attributes) override;
  void end(std::string_view element) override;
  void text(std::string_view piece) override;

  void start_cell(Attributes attributes);
  void end_cell();
  [[nodiscard]] SheetCell number_cell() const;

  std::shared_ptr<const Workbook> book_;
  std::vector<Range> skipped_;
  std::function<bool()> read_more_;
  bool has_ended_ = false;
  std::deque<SheetRow> rows_;
  SheetRow row_;

  // Of the cell at hand.
  std::size_t column_ = 0;
  std::size_t style_ = 0;
  std::string type_, value_;
  bool is_formula_ = false;
  bool is_value_ = false;
  bool is_phonetic_ = false;
};

}  // namespace vnet::xlsx
