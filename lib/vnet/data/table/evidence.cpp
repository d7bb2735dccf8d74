#include "vnet/data/table/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/odd_cells.hpp"
#include "vnet/data/table/readings.hpp"

namespace vnet {
namespace {

bool may_hold(const Column& column, ColumnKind kind) {
  return column.role != Role::segment && column.kind.value_or(kind) == kind;
}

bool may_be_grouped(Cell cell) {
  return cell.is_decimal() && cell.decimals() == 3 && cell.digits() >= 1'000 &&
         cell.digits() < 1'000'000;
}

// As in 1.5, where it cannot be a thousands mark. A typed value shows nothing.
bool shows_decimal_point(const Column& column, Cell cell) {
  if (cell.is_decimal()) return cell.decimals() > 0 && !may_be_grouped(cell);
  return !cell.is_text() && !column.types.numbers &&
         column.cells.number(cell) != std::floor(column.cells.number(cell));
}

void add_plain_numbers(const Column& column, Evidence& evidence) {
  const std::span cells = column.cells.all();
  if (!column.types.numbers && std::ranges::any_of(cells, [&](Cell cell) {
        return !cell.is_text() && column.cells.number(cell) != 0;
      }))
    evidence.has_other_numbers = true;
  const auto has_point = [&](Cell cell) { return shows_decimal_point(column, cell); };
  if (!has_point(cells.front()) && !column.cells.may_have_decimals()) return;
  evidence.points += evidence.commas > 0
                         ? static_cast<std::size_t>(std::ranges::count_if(cells, has_point))
                         : static_cast<std::size_t>(std::ranges::any_of(cells, has_point));
  if (evidence.points == 0 && std::ranges::any_of(cells, may_be_grouped))
    evidence.has_two_readings = true;
}

std::optional<char> mark_of(std::size_t points, std::size_t commas) {
  if (points == commas) return std::nullopt;
  return points > commas ? '.' : ',';
}

std::optional<char> sole_mark_of(const Evidence& evidence) {
  if (evidence.points > 0 && evidence.commas > 0) return std::nullopt;
  return mark_of(evidence.points, evidence.commas);
}

Evidence sum_of_columns(std::span<const Evidence> evidence) {
  Evidence file;
  for (const Evidence& column : evidence) file += column;
  return file;
}

// A program that separates cells by commas writes decimal points, so "6,718" beside 776 is in
// thousands.
std::optional<char> mark_by_separator(const Table& table, const Evidence& evidence) {
  const bool is_point = table.traits.separator == ',' && evidence.has_plain_numbers;
  return is_point ? std::optional('.') : std::nullopt;
}

bool contradicts_mark(const Column& column, const Evidence& evidence) {
  return (column.notation.decimal == ',' ? evidence.points : evidence.commas) > 0;
}

bool contradicts_sign(const Column& column, const Evidence& evidence) {
  const std::string& sign = column.notation.sign;
  return sign == "%" ? evidence.has_other_numbers : sign.empty() && evidence.has_percents;
}

void follow_dates(Column& column, const OrderEvidence& dates, Notes& notes) {
  std::optional<std::size_t>& order = column.notation.date_order;
  if (dates.cells == 0) return;
  const std::size_t best = dates.best();
  if (order && (dates.fitting.at(*order) == dates.cells || dates.fitting.at(best) < dates.cells))
    return;
  order = dates.settles(best) ? std::optional(best) : std::nullopt;
  if (order && column.kind)
    notes.notice(
        {Topic::reading, column.name},
        fmt::format("the dates of column {} are read as {}; data.date_format overrides this",
                    quote(column.name), date_orders.at(best)));
}

}  // namespace

std::size_t OrderEvidence::best() const {
  return static_cast<std::size_t>(std::ranges::max_element(fitting) - fitting.begin());
}

bool OrderEvidence::settles(std::size_t order) const {
  return order == best() && std::ranges::count(fitting, fitting.at(order)) == 1;
}

Evidence& Evidence::operator+=(const Evidence& more) {
  points += more.points;
  commas += more.commas;
  has_two_readings = has_two_readings || more.has_two_readings;
  has_plain_numbers = has_plain_numbers || more.has_plain_numbers;
  has_percents = has_percents || more.has_percents;
  has_other_numbers = has_other_numbers || more.has_other_numbers;
  if (currency.empty()) currency = more.currency;
  dates.cells += more.dates.cells;
  for (std::size_t i = 0; i < dates.fitting.size(); ++i) dates.fitting[i] += more.dates.fitting[i];
  return *this;
}

Evidence number_evidence(const Column& column) {
  if (!may_hold(column, ColumnKind::number) || column.types.days || !may_be_numbers(column))
    return {};
  Evidence evidence;
  std::size_t numbers = column.cells.count_numbers();
  std::size_t others = 0;
  evidence.has_plain_numbers = numbers > 0;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    const std::optional<Amount> amount = read_amount(text);
    // Words say nothing against the numbers, and neither do texts whose digits are in a unit.
    if (!amount || std::ranges::count_if(amount->unit, is_digit) > 1) {
      if (std::ranges::any_of(text, is_digit) || (uses == 1 && !is_known_marker(text)))
        others += uses;
      return;
    }
    numbers += uses;
    const auto& [with_point, with_comma, sign, unit, bound] = *amount;
    if (!with_comma) evidence.points += uses;
    if (!with_point) evidence.commas += uses;
    if (with_point && with_comma && with_point != with_comma) evidence.has_two_readings = true;
    if (sign == "%") evidence.has_percents = true;
    if (sign != "%" && evidence.currency.empty()) evidence.currency = sign;
    if (sign != "%" && with_point != 0.0) evidence.has_other_numbers = true;
  });
  if (!column.kind && others > numbers) return {};
  if (evidence.has_plain_numbers && (!column.types.numbers || column.types.strings))
    add_plain_numbers(column, evidence);
  return evidence;
}

OrderEvidence order_evidence(const Column& column, const std::string* format) {
  OrderEvidence evidence;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    if (starts_with_iso_date(text)) return;
    const std::optional<DateReadings> readings = readings_of(text, format);
    if (!readings || is_certain(*readings)) return;
    evidence.cells += uses;
    for (std::size_t order = 0; order < readings->size(); ++order)
      evidence.fitting.at(order) += readings->at(order) ? uses : 0;
  });
  return evidence;
}

std::vector<Evidence> gather_evidence(Table& table, const CellRules& rules) {
  std::vector<Evidence> all;
  for (Column& column : table.columns) {
    Evidence& evidence = all.emplace_back();
    if (column.is_idle || column.role == Role::segment || column.holds_texts()) continue;
    mark_missing(column, rules);
    evidence = number_evidence(column);
    if (may_hold(column, ColumnKind::date))
      evidence.dates = order_evidence(column, value_for(rules.date_format, column.name));
  }
  return all;
}

void infer_decimal_marks(Table& table, std::span<const Evidence> evidence) {
  const std::optional<char> of_file = sole_mark_of(sum_of_columns(evidence));
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    std::optional<char>& mark = table.columns[i].notation.decimal;
    mark = mark_of(evidence[i].points, evidence[i].commas);
    if (!mark) mark = of_file;
    if (!mark) mark = mark_by_separator(table, evidence[i]);
  }
}

bool confirms_notations(const Table& table, std::span<const Evidence> evidence) {
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    const Column& column = table.columns[i];
    const Evidence& own = evidence[i];
    const std::optional<std::size_t> order = column.notation.date_order;
    const bool confirms_order =
        own.dates.cells == 0 ||
        (order && own.dates.settles(*order) && own.dates.fitting.at(*order) == own.dates.cells);
    if (!confirms_order || contradicts_mark(column, own) || contradicts_sign(column, own) ||
        (own.has_two_readings && !sole_mark_of(own)))
      return false;
  }
  return true;
}

void follow_file(Table& table, std::span<const Evidence> evidence, Notes& notes) {
  const std::optional<char> of_file = sole_mark_of(sum_of_columns(evidence));
  bool differs = false;
  for (std::size_t i = 0; i < evidence.size(); ++i)
    differs = differs || contradicts_mark(table.columns[i], evidence[i]);

  for (std::size_t i = 0; i < evidence.size(); ++i) {
    Column& column = table.columns[i];
    const Evidence& own = evidence[i];
    follow_dates(column, own.dates, notes);
    if (contradicts_sign(column, own) && own.has_percents != own.has_other_numbers)
      column.notation.sign = own.has_percents ? "%" : "";
    if (column.notation.sign != "%" && !own.currency.empty()) column.notation.sign = own.currency;

    std::optional<char>& mark = column.notation.decimal;
    if (sole_mark_of(own)) {
      mark = sole_mark_of(own);
    } else if (own.points == 0 && of_file && (differs || (!mark && of_file == '.'))) {
      mark = of_file;
    } else if (!mark) {
      mark = mark_by_separator(table, own);
    }
  }
}

bool may_have_thousands_points(const Column& column, char separator) {
  const auto has = [&](const auto& is) {
    return std::ranges::any_of(column.cells.all(),
                               [&](Cell cell) { return cell.is_decimal() && is(cell); });
  };
  const auto has_whole_from = [&](std::uint32_t lowest) {
    return has([&](Cell cell) { return cell.decimals() == 0 && cell.digits() >= lowest; });
  };
  if (!has(may_be_grouped) || has_whole_from(1'000)) return false;
  // Whoever writes the decimals of 4.600 also writes those of 91.000.
  const bool keeps_zeros =
      has([](Cell cell) { return may_be_grouped(cell) && cell.digits() % 10 == 0; });
  return keeps_zeros ? has_whole_from(10) : separator != ',' && has_whole_from(100);
}

}  // namespace vnet
