#include "vnet/data/table/readings.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/odd_cells.hpp"
#include "vnet/data/table/units.hpp"
#include "vnet/data/table/zones.hpp"

namespace vnet {
namespace {

struct CellValue {
  double value;
  std::string mark{};
  bool is_ambiguous = false;
};

// `read(text)` gives a text's value, or nothing for a gap or a stray.
template <class Read>
Reading read_texts(const Column& column, ColumnKind kind, const Read& read) {
  const std::size_t count = column.cells.texts().size();
  Reading reading;
  reading.values.assign(count, missing_value);
  column.for_each_present_text([&](std::size_t index, std::string_view text, std::size_t uses) {
    std::optional<CellValue> cell = read(text);
    if (!cell && (is_known_marker(text) || is_gap_word(column.notation, kind, text)))
      cell = {missing_value, case_folded(text)};
    if (!cell) {
      reading.strays.push_back(index);
      reading.stray_cells += uses;
      return;
    }
    reading.values[index] = cell->value;
    if (!std::isnan(cell->value)) reading.read_cells += uses;
    if (!std::isnan(cell->value) && is_bound(cell->mark)) reading.bound_cells += uses;
    if (cell->is_ambiguous && !reading.ambiguous) reading.ambiguous = index;
    if (cell->mark.empty()) return;
    reading.marks.resize(count);
    reading.marks[index] = std::move(cell->mark);
  });
  return reading;
}

bool has_fitting_sign(const Amount& amount, const Notation& notation, double value) {
  if (amount.sign == notation.sign || notation.sign == Notation::any_sign) return true;
  if (notation.sign == "%") return amount.sign.empty() && value == 0;
  return amount.sign.empty() || (notation.sign.empty() && amount.sign != "%");
}

std::optional<CellValue> number_in(std::string_view text, const Notation& notation) {
  if (const auto seconds = notation.is_duration ? read_duration(text) : std::nullopt)
    return CellValue{*seconds};
  const std::optional<Amount> amount = read_amount(text);
  if (!amount) {
    const bool is_bare_unit = !notation.unit.empty() && singular(text) == notation.unit;
    return is_bare_unit ? std::optional(CellValue{missing_value}) : std::nullopt;
  }
  const std::optional<double> value =
      notation.decimal == ',' ? amount->with_decimal_comma : amount->with_decimal_point;
  if (!value || !has_fitting_sign(*amount, notation, *value)) return std::nullopt;
  CellValue cell{*value, amount->bound,
                 !notation.decimal && amount->with_decimal_comma &&
                     amount->with_decimal_comma != value && text.find(',') < text.size()};

  const std::string& unit = amount->unit;
  if (unit.empty() || unit == notation.unit || (notation.unit.empty() && is_currency(unit)))
    return cell;
  const bool was_seen = std::ranges::count(notation.other_units, unit) > 0;
  const bool has_units = !notation.unit.empty() || !notation.other_units.empty();
  if (const auto factor = has_units ? unit_factor(unit, notation.unit) : std::nullopt) {
    cell.value *= *factor;
    return cell;
  }
  cell.mark += unit;
  return was_seen ? std::optional(cell) : std::nullopt;
}

// "about 12" and "12*" are near enough to 12 for a feature.
std::string_view without_qualifier(std::string_view text) {
  if (std::ranges::none_of(text, is_digit)) return text;
  for (const std::string_view word :
       {"~", "≈", "about ", "approx. ", "approx ", "circa ", "ca. "}) {
    if (ascii_lower(text.substr(0, word.size())) == word) return trim(text.substr(word.size()));
  }
  return trim(text.substr(0, text.find_last_not_of('*') + 1));
}

// A time alone is a gap among days. Among times, a day gives its time, if it has one.
CellValue in_form(CellValue cell, std::string_view text, DateForm form) {
  const bool is_a_time = cell.value >= 0 && cell.value <= 1;
  if (form == DateForm::days && is_a_time && text.find(':') <= 2)
    return {missing_value, case_folded(text)};
  if (form != DateForm::times || is_a_time) return cell;
  if (text.find(':') == std::string_view::npos) return {missing_value, case_folded(text)};
  return {cell.value - std::floor(cell.value)};
}

std::optional<CellValue> date_in(const DateReadings& readings, std::optional<std::size_t> order) {
  if (order) {
    const std::optional<double>& days = readings.at(*order);
    return days ? std::optional(CellValue{*days}) : std::nullopt;
  }
  std::optional<CellValue> cell;
  for (const std::optional<double>& days : readings) {
    if (days && !cell) cell = {*days};
    if (days && cell && *days != cell->value) cell->is_ambiguous = true;
  }
  return cell;
}

template <class Fits>
bool may_be_mostly(const Column& column, bool numbers_fit, const Fits& fits) {
  constexpr std::size_t samples = 256;
  const Dictionary& texts = column.cells.texts();
  const std::size_t rows = column.cells.size();
  if (texts.size() <= samples) return true;
  std::size_t hits = 0;
  std::size_t misses = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const Cell cell = column.cells[i * rows / samples];
    const bool is_hit = cell.is_text() ? fits(texts[cell.index()]) : numbers_fit;
    if (is_hit) ++hits;
    // A common text may be a word for a gap.
    if (!is_hit && (!cell.is_text() || texts.uses(cell.index()) < rows / 16)) ++misses;
  }
  return 8 * (hits + 1) >= misses;
}

}  // namespace

Reading read_numbers(Column& column) {
  const Notation& notation = column.notation;
  const bool has_values = column.types.numbers;
  if (notation.sign == "%" && !has_values) {
    column.cells.spell_out();
  } else if (notation.decimal == ',') {
    column.cells.spell_out(
        [&](Cell cell) { return cell.is_decimal() ? cell.decimals() > 0 : !has_values; });
  }
  Reading reading = read_texts(column, ColumnKind::number, [&](std::string_view text) {
    return number_in(column.role == Role::feature ? without_qualifier(text) : text, notation);
  });
  reading.read_cells += column.cells.count_numbers();
  return reading;
}

std::optional<DateReadings> readings_of(std::string_view text, const std::string* format) {
  if (format == nullptr) return read_any_date(text);
  std::optional<double> value = read_date_as(std::string(text), *format);
  if (!value) {
    // What is the same in every order, such as ISO, needs no format. Another separator changes no
    // order. Excel's count says nothing of the order of the dates that stand beside it.
    const std::optional<DateReadings> readings = read_any_date(text);
    if (!readings || is_certain(*readings) || *format == excel_days_format) return readings;
    const std::optional<std::size_t> order = order_of_format(*format);
    if (order) value = readings->at(*order);
  }
  return value ? std::optional(DateReadings{value, value, value}) : std::nullopt;
}

Reading read_dates(const Column& column, const std::string* format) {
  Reading reading = read_texts(column, ColumnKind::date, [&](std::string_view text) {
    std::optional<CellValue> cell;
    if (const std::optional<DateReadings> readings = readings_of(text, format)) {
      cell = date_in(*readings, column.notation.date_order);
    } else if (const std::optional<double> year = read_year(text)) {
      cell = {*year};
    }
    if (cell) cell->value += summer_time_in(text, column.notation);
    if (cell) cell = in_form(std::move(*cell), text, column.notation.form);
    return cell;
  });
  (column.types.days ? reading.read_cells : reading.stray_cells) += column.cells.count_numbers();
  return reading;
}

bool may_be_numbers(const Column& column) {
  return may_be_mostly(
      column, true, [](std::string_view text) { return read_amount(text) || read_duration(text); });
}

bool may_be_dates(const Column& column, const std::string* format) {
  return may_be_mostly(
      column, false, [&](std::string_view text) { return readings_of(text, format).has_value(); });
}

}  // namespace vnet
