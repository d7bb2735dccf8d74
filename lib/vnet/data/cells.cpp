#include "vnet/data/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/numbers.hpp"

namespace vnet {

void Cells::push(std::string_view cell) {
  const bool negative = cell.starts_with('-');
  const char* at = cell.begin() + (negative ? 1 : 0);
  std::uint32_t digits = 0;
  const auto take_digits = [&] {
    const char* const start = at;
    for (; at != cell.end() && is_digit(*at); ++at)
      digits = digits * 10 + static_cast<std::uint32_t>(*at - '0');
    return static_cast<std::uint32_t>(at - start);
  };
  const std::uint32_t whole = take_digits();
  const bool zero_padded = whole > 1 && cell.front() == '0';
  std::uint32_t decimals = 0;
  if (at != cell.end() && *at == '.') {
    ++at;
    decimals = take_digits();
  }
  if (at == cell.end() && whole > 0 && whole + decimals <= Cell::most_digits && !zero_padded) {
    const Cell decimal = Cell::decimal(negative, digits, decimals);
    cells_.push_back(decimal);
  } else {
    push_other(cell);
  }
}

void Cells::push_other(std::string_view cell) {
  // A longer integer may be an id, which a double would merge with its neighbours.
  constexpr std::size_t exact_digits = 15;
  const bool may_be_number =
      !cell.empty() && cell.front() <= '9' &&
      !((cell.front() == '0' || cell.size() > exact_digits) && std::ranges::all_of(cell, is_digit));
  if (const auto value = may_be_number ? plain_number(cell) : std::nullopt) {
    cells_.push_back(Cell::long_number(long_numbers_.size()));
    long_numbers_.push_back(*value);
  } else {
    cells_.push_back(Cell::text(texts_.add(cell)));
  }
}

void Cells::push(double number) {
  if (std::isnan(number)) {
    cells_.push_back(Cell::text(texts_.add("")));
  } else if (std::abs(number) < 1e8 && number == std::floor(number)) {
    cells_.push_back(Cell::decimal(number < 0, static_cast<std::uint32_t>(std::abs(number)), 0));
  } else {
    cells_.push_back(Cell::long_number(long_numbers_.size()));
    long_numbers_.push_back(number);
  }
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

void Cells::spell_out() {
  if (count_numbers() == 0) return;
  std::unordered_map<std::uint32_t, std::string> spellings;
  for (Cell& cell : cells_) {
    if (cell.is_text()) continue;
    if (!cell.is_decimal()) {
      cell = Cell::text(texts_.add(number_text(number(cell))));
      continue;
    }
    std::string& spelling = spellings[cell.bits()];
    if (spelling.empty()) spelling = fmt::format("{:.{}f}", cell.decimal_value(), cell.decimals());
    cell = Cell::text(texts_.add(spelling));
  }
  long_numbers_.clear();
}

void Cells::blank_out(std::span<const double> values) {
  if (values.empty()) return;
  for (Cell& cell : cells_) {
    if (!cell.is_text() && std::ranges::count(values, number(cell)) > 0)
      cell = Cell::text(texts_.add(""));
  }
}

}  // namespace vnet
