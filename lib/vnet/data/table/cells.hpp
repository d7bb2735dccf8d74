#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/table/dictionary.hpp"

namespace vnet {

/// One cell in 32 bits: a short decimal exactly as written, or the index of a long number or a
/// text.
class Cell {
 public:
  static constexpr std::size_t most_digits = 8;  // 10^8 fits in 27 bits

  static Cell decimal(bool negative, std::uint32_t digits, std::uint32_t decimals) {
    return Cell((negative ? sign_bit : 0) | decimals << 27 | digits);
  }
  static Cell long_number(std::size_t index) {
    return Cell(indexed_bit | static_cast<std::uint32_t>(index));
  }
  static Cell text(std::uint32_t index) { return Cell(indexed_bit | text_bit | index); }

  [[nodiscard]] bool is_decimal() const { return bits_ < indexed_bit; }
  [[nodiscard]] bool is_text() const { return bits_ >= (indexed_bit | text_bit); }
  [[nodiscard]] std::uint32_t index() const { return bits_ & (text_bit - 1); }
  [[nodiscard]] std::uint32_t bits() const { return bits_; }

  [[nodiscard]] std::uint32_t digits() const { return bits_ & ((1U << 27) - 1); }
  [[nodiscard]] std::uint32_t decimals() const { return bits_ >> 27 & 7; }
  /// Both operands are exact, so the quotient is the correctly rounded value of the text.
  [[nodiscard]] double decimal_value() const {
    static constexpr std::array<double, 16> divisors{1,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     -1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7};
    return digits() / divisors[bits_ >> 27] + 0.0;  // -0 is 0
  }

 private:
  static constexpr std::uint32_t indexed_bit = 1U << 31;
  static constexpr std::uint32_t text_bit = 1U << 30;
  static constexpr std::uint32_t sign_bit = 1U << 30;

  explicit Cell(std::uint32_t bits) : bits_(bits) {}

  std::uint32_t bits_;
};

/// A column's cells, kept so that they can still be read as numbers, dates or categories once the
/// whole file has been seen.
class Cells {
 public:
  void push(std::string_view cell);
  /// Even if it looks like a number.
  void push_text(std::string_view cell) { cells_.push_back(Cell::text(texts_.add(cell))); }
  /// NaN is a missing value.
  void push(double number);
  void push(std::span<const double> numbers);
  /// Keeps every digit, also beyond those that a double holds.
  void push_integer(bool negative, std::uint64_t magnitude) {
    if (magnitude >= short_limit) return push_long_integer(negative, magnitude);
    cells_.push_back(Cell::decimal(negative, static_cast<std::uint32_t>(magnitude), 0));
  }
  /// More of the cells that this has already.
  void push_again(std::span<const Cell> cells);
  void push_from(const Cells& other, std::size_t row);
  void append(const Cells& more);
  void reserve(std::size_t rows);
  void clear();

  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::span<const Cell> all() const { return cells_; }
  [[nodiscard]] Cell operator[](std::size_t row) const { return cells_[row]; }
  [[nodiscard]] const Dictionary& texts() const { return texts_; }

  /// Of a cell that is not a text.
  [[nodiscard]] double number(Cell cell) const {
    return cell.is_decimal() ? cell.decimal_value() : long_numbers_[cell.index()];
  }
  [[nodiscard]] std::size_t count_numbers() const;
  /// False only if none has, and much quicker than looking at each.
  [[nodiscard]] bool may_have_decimals() const;

  /// Turns every number into a text.
  void spell_out();
  void spell_out(const std::function<bool(Cell)>& is_chosen);
  /// Replaces each text, and reads the result as a cell.
  void rewrite(const std::function<std::string(std::string_view)>& change);
  /// Turns the numbers that equal one of `values` into the empty text.
  void blank_out(std::span<const double> values);

 private:
  static constexpr std::uint32_t short_limit = 100'000'000;

  void push_other(std::string_view cell);
  void push_long_integer(bool negative, std::uint64_t magnitude);

  std::vector<Cell> cells_;
  std::vector<double> long_numbers_;
  Dictionary texts_;
};

}  // namespace vnet
