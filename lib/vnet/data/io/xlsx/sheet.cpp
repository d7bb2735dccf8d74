#include "vnet/data/io/xlsx/sheet.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet::xlsx {
namespace {

// Those of the format.
constexpr std::size_t most_rows = 1 << 20;
constexpr std::size_t most_columns = 1 << 14;
constexpr double last_serial = 2'958'466;  // the end of the year 9999

constexpr long long milliseconds_a_day = 86'400'000;

std::string clock_text(long long milliseconds) {
  const long long seconds = milliseconds / 1'000;
  const std::string whole =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3'600, seconds / 60 % 60, seconds % 60);
  return milliseconds % 1'000 == 0 ? whole : fmt::format("{}.{:03}", whole, milliseconds % 1'000);
}

std::string serial_text(double serial, NumberKind kind, bool counts_from_1904) {
  namespace chrono = std::chrono;
  const long long milliseconds = std::llround(serial * milliseconds_a_day);
  if (kind == NumberKind::time && serial < 1) return clock_text(milliseconds);
  // The other epoch counts a 29 February 1900, which never was.
  const long long days = milliseconds / milliseconds_a_day;
  const chrono::sys_days epoch = counts_from_1904 ? chrono::year(1904) / 1 / 1
                                                  : chrono::year(1899) / 12 / (days < 60 ? 31 : 30);
  const chrono::year_month_day day = epoch + chrono::days(days);
  const std::string date =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()),
                  static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
  const long long time = milliseconds % milliseconds_a_day;
  return time == 0 ? date : date + ' ' + clock_text(time);
}

}  // namespace

SheetRows::SheetRows(std::shared_ptr<const Workbook> book, const Workbook::Sheet& sheet,
                     std::vector<Range> skipped)
    : book_(std::move(book)),
      skipped_(std::move(skipped)),
      read_more_(book_->archive.stream_xml(sheet.file, *this)) {}

std::deque<SheetRow>& SheetRows::ahead(std::size_t count) {
  while (rows_.size() < count && !has_ended_) has_ended_ = !read_more_();
  return rows_;
}

void SheetRows::start(std::string_view element, Attributes attributes) {
  is_value_ = element == "v" || (element == "t" && !is_phonetic_);
  if (element == "c") {
    start_cell(attributes);
  } else if (element == "f") {
    is_formula_ = true;
  } else if (element == "rPh") {
    is_phonetic_ = true;
  } else if (element == "row") {
    const std::size_t number = index_in(attribute(attributes, "r")).value_or(row_.number + 1);
    if (number <= row_.number || number > most_rows)
      throw book_->archive.damage("its rows are out of order");
    row_ = {number};
    column_ = 0;
  }
}

void SheetRows::start_cell(Attributes attributes) {
  const std::size_t named = Address(attribute(attributes, "r")).column;
  if ((named > 0 && named <= column_) || std::max(named, column_ + 1) > most_columns)
    throw book_->archive.damage("its cells are out of order");
  column_ = std::max(named, column_ + 1);
  style_ = index_in(attribute(attributes, "s")).value_or(0);
  type_ = attribute(attributes, "t");
  value_.clear();
  is_formula_ = false;
}

void SheetRows::text(std::string_view piece) {
  if (is_value_) append_piece(value_, piece, book_->archive);
}

void SheetRows::end(std::string_view element) {
  is_value_ = false;
  if (element == "c") {
    end_cell();
  } else if (element == "rPh") {
    is_phonetic_ = false;
  } else if (element == "row" && (!row_.cells.empty() || row_.has_error)) {
    rows_.push_back(std::exchange(row_, {row_.number}));
  }
}

SheetCell SheetRows::number_cell() const {
  const std::optional<double> number = plain_number(trim(value_));
  if (!number)
    throw book_->archive.damage(
        fmt::format("row {} has {} for a number", row_.number, quote(value_)));
  const NumberKind kind = style_ < book_->styles.size() ? book_->styles[style_] : NumberKind::plain;
  using Type = SheetCell::Type;
  if (kind == NumberKind::duration && std::abs(*number) < last_serial) {
    const long long milliseconds = std::llround(*number * milliseconds_a_day);
    return {0, Type::duration, (milliseconds < 0 ? "-" : "") + clock_text(std::abs(milliseconds)),
            static_cast<double>(milliseconds) / 1'000};
  }
  if ((kind == NumberKind::date || kind == NumberKind::time) && *number >= 0 &&
      *number < last_serial)
    return {0, Type::spelled, serial_text(*number, kind, book_->counts_from_1904)};
  const bool is_whole = *number == std::floor(*number) && std::abs(*number) < 0x1p63;
  return {
      0,
      kind == NumberKind::percent ? Type::percent
      : is_whole                  ? Type::integer
                                  : Type::real,
      is_whole ? fmt::format("{}", static_cast<std::int64_t>(*number)) : fmt::format("{}", *number),
      *number};
}

void SheetRows::end_cell() {
  using Type = SheetCell::Type;
  SheetCell cell{0, Type::string, {}};
  if (type_ == "e") {
    row_.has_error = true;
  } else if (type_ == "str" || type_ == "inlineStr") {
    cell.text = trim(unescaped(value_));
  } else if (value_.empty()) {
    if (is_formula_) cell = {0, Type::unsaved, "="};
  } else if (type_ == "s") {
    const std::size_t index = index_in(value_).value_or(book_->strings.size());
    if (index >= book_->strings.size())
      throw book_->archive.damage("a cell names a text that it lacks");
    cell.text = trim(book_->strings[index]);
  } else if (type_ == "b") {
    cell = {0, Type::spelled, value_ == "0" || value_ == "false" ? "false" : "true"};
  } else {
    cell = type_ == "d" ? SheetCell{0, Type::spelled, value_} : number_cell();
  }
  const auto holds_it = [this](const Range& range) {
    return row_.number >= range.first.row && row_.number <= range.last.row &&
           column_ >= range.first.column && column_ <= range.last.column;
  };
  if (cell.text.empty() || column_ == 0 || std::ranges::any_of(skipped_, holds_it) ||
      (!row_.cells.empty() && row_.cells.back().column >= column_ - 1))
    return;
  cell.column = column_ - 1;
  cell.is_formula = is_formula_;
  cell.is_zero = value_ == "0";
  row_.cells.push_back(std::move(cell));
}

}  // namespace vnet::xlsx
