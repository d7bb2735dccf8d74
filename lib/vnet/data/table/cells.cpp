#include "vnet/data/table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <utility>

#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

// One to eight bytes as a little-endian word, without reading past them.
std::uint64_t as_word(std::string_view text) {
  const std::size_t size = text.size();
  const auto byte = [text](std::size_t i) {
    return std::uint64_t{static_cast<unsigned char>(text[i])} << 8 * i;
  };
  // A short text reads zeros here, since a branch on the size would often be mispredicted.
  static constexpr std::array<char, 4> zeros{};
  const char* const whole = std::array{zeros.data(), &text.front()}[size >= 4 ? 1 : 0];
  const std::size_t rest = std::max<std::size_t>(size, 4) - 4;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::memcpy(&first, whole, 4);
  std::memcpy(&last, whole + rest, 4);
  return byte(0) | byte(size / 2) | byte(size - 1) | first | std::uint64_t{last} << 8 * rest;
}

// Up to eight characters of digits with at most one point, all at once: a loop over them would
// mispredict at the point and again at the end, in most cells of a file.
inline std::optional<Cell> short_decimal(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(static_cast<std::size_t>(negative));
  if (text.empty() || text.size() > Cell::most_digits || !is_digit(text.front()))
    return std::nullopt;

  constexpr std::uint64_t each_byte = 0x0101010101010101;
  const std::uint64_t word = as_word(text);
  const bool zero_padded = (word & 0xf0ff) == 0x3030;
  std::uint64_t digits = (word ^ each_byte * '0') << 8 * (8 - text.size());
  // The lowest bit of each byte that is above 9, which only the point may be.
  const std::uint64_t point = ((digits + each_byte * (0x80 - 10)) | digits) >> 7 & each_byte;
  if (zero_padded || (point & (point - 1)) != 0 || (digits & point * 0xff) != point * ('.' ^ '0'))
    return std::nullopt;

  const std::uint64_t before_point = point - std::min<std::uint64_t>(point, 1);
  digits = (digits & before_point) << 8 | (digits & ~(before_point | point * 0xff));
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  digits = digits * 10'000 + (digits >> 32);
  // A digit comes first, so at most six follow the point, and seven can stand for no point.
  return Cell::decimal(negative, static_cast<std::uint32_t>(digits),
                       static_cast<std::uint32_t>(std::countl_zero(point | 1)) / 8 % 7);
}

}  // namespace

void Cells::push(std::string_view cell) {
  if (const std::optional<Cell> decimal = short_decimal(cell)) {
    cells_.push_back(*decimal);
  } else {
    push_other(cell);
  }
}

void Cells::push_other(std::string_view cell) {
  const bool may_be_number = !cell.empty() && cell.front() <= '9' && !is_zero_padded(cell) &&
                             !is_long_integer(cell) && !looks_like_a_code(cell);
  if (const auto value = may_be_number ? plain_number(cell) : std::nullopt) {
    cells_.push_back(Cell::long_number(long_numbers_.size()));
    long_numbers_.push_back(*value);
  } else {
    const Cell text = Cell::text(texts_.add(cell));
    cells_.push_back(text);
  }
}

void Cells::push(double number) { push(std::span(&number, 1)); }

void Cells::push(std::span<const double> numbers) {
  for (const double number : numbers) {
    const double size = std::abs(number);
    if (size < short_limit && size == static_cast<std::uint32_t>(size)) {
      cells_.push_back(Cell::decimal(number < 0, static_cast<std::uint32_t>(size), 0));
    } else if (std::isnan(number)) {
      push_text("");
    } else {
      cells_.push_back(Cell::long_number(long_numbers_.size()));
      long_numbers_.push_back(number);
    }
  }
}

void Cells::push_again(std::span<const Cell> cells) {
  cells_.insert(cells_.end(), cells.begin(), cells.end());
  for (const Cell cell : cells) {
    if (cell.is_text()) texts_.add_use(cell.index());
  }
}

void Cells::push_long_integer(bool negative, std::uint64_t magnitude) {
  constexpr std::uint64_t exact_limit = 1'000'000'000'000'000;
  if (magnitude >= exact_limit) return push_text((negative ? "-" : "") + std::to_string(magnitude));
  push(negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude));
}

void Cells::push_from(const Cells& other, std::size_t row) {
  const Cell cell = other[row];
  if (cell.is_decimal()) return cells_.push_back(cell);
  if (cell.is_text()) return cells_.push_back(Cell::text(texts_.add(other.texts_[cell.index()])));
  cells_.push_back(Cell::long_number(long_numbers_.size()));
  long_numbers_.push_back(other.number(cell));
}

void Cells::append(const Cells& more) {
  const std::size_t first_new = cells_.size();
  cells_.insert(cells_.end(), more.cells_.begin(), more.cells_.end());
  if (more.texts_.size() == 0 && more.long_numbers_.empty()) return;

  std::vector<std::uint32_t> renumbered(more.texts_.size());
  for (std::size_t i = 0; i < renumbered.size(); ++i) {
    renumbered[i] = texts_.add(more.texts_[i], more.texts_.uses(i));
  }
  for (Cell& cell : std::span(cells_).subspan(first_new)) {
    if (cell.is_decimal()) continue;
    cell = cell.is_text() ? Cell::text(renumbered[cell.index()])
                          : Cell::long_number(long_numbers_.size() + cell.index());
  }
  long_numbers_.insert(long_numbers_.end(), more.long_numbers_.begin(), more.long_numbers_.end());
}

void Cells::reserve(std::size_t rows) {
  const double long_share =
      static_cast<double>(long_numbers_.size()) / static_cast<double>(size() + 1);
  long_numbers_.reserve(static_cast<std::size_t>(long_share * static_cast<double>(rows)));
  cells_.reserve(rows);
  prefer_huge_pages(cells_.data(), cells_.capacity() * sizeof(Cell));
  prefer_huge_pages(long_numbers_.data(), long_numbers_.capacity() * sizeof(double));
}

void Cells::clear() {
  cells_.clear();
  long_numbers_.clear();
  texts_.clear();
}

std::size_t Cells::bytes() const {
  return cells_.size() * sizeof(Cell) + long_numbers_.size() * sizeof(double) + texts_.bytes();
}

std::size_t Cells::count_numbers() const {
  std::size_t count = size();
  for (std::size_t i = 0; i < texts_.size(); ++i) count -= texts_.uses(i);
  return count;
}

bool Cells::may_have_decimals() const {
  constexpr std::uint32_t decimals = 7;
  std::uint32_t bits = 0;
  for (const Cell cell : cells_) bits |= cell.bits();
  return !long_numbers_.empty() || (bits & Cell::decimal(false, 0, decimals).bits()) != 0;
}

void Cells::spell_out() {
  spell_out([](Cell) { return true; });
  long_numbers_.clear();
}

void Cells::spell_out(const std::function<bool(Cell)>& is_chosen) {
  if (count_numbers() == 0) return;
  std::unordered_map<std::uint32_t, std::uint32_t> text_by_decimal;
  for (Cell& cell : cells_) {
    if (cell.is_text() || !is_chosen(cell)) continue;
    if (!cell.is_decimal()) {
      cell = Cell::text(texts_.add(number_text(number(cell))));
      continue;
    }
    const auto [known, is_new] = text_by_decimal.try_emplace(cell.bits());
    if (is_new)
      known->second = texts_.add(fmt::format("{:.{}f}", cell.decimal_value(), cell.decimals()), 0);
    texts_.add_use(known->second);
    cell = Cell::text(known->second);
  }
}

void Cells::rewrite(const std::function<std::string(std::string_view)>& change) {
  std::vector<std::string> changed(texts_.size());
  for (std::size_t i = 0; i < changed.size(); ++i) changed[i] = change(texts_[i]);
  Cells rewritten;
  for (std::size_t row = 0; row < size(); ++row) {
    if (cells_[row].is_text()) {
      rewritten.push(changed[cells_[row].index()]);
    } else {
      rewritten.push_from(*this, row);
    }
  }
  *this = std::move(rewritten);
}

void Cells::blank_out(std::span<const double> values) {
  if (values.empty()) return;
  for (Cell& cell : cells_) {
    if (!cell.is_text() && std::ranges::count(values, number(cell)) > 0)
      cell = Cell::text(texts_.add(""));
  }
}

}  // namespace vnet
