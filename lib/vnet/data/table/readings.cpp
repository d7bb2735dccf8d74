#include "vnet/data/table/readings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

template <class Visit>
void for_each_present_text(const Column& column, const Visit& visit) {
  const Dictionary& texts = column.cells.texts();
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const bool is_missing = i < column.text_values.size() && std::isnan(column.text_values[i]);
    if (!is_missing) visit(i, texts[i], texts.uses(i));
  }
}

// `read(index, text)` gives a text's value, or nothing for a stray.
template <class Read>
Reading read_texts(const Column& column, const Read& read) {
  Reading reading;
  reading.values.assign(column.cells.texts().size(), missing_value);
  for_each_present_text(column, [&](std::size_t index, std::string_view text, std::size_t uses) {
    if (const std::optional<double> value = read(index, text)) {
      reading.values[index] = *value;
      reading.read_cells += uses;
    } else {
      reading.strays.push_back(index);
      reading.stray_cells += uses;
    }
  });
  return reading;
}

// The sign that runs through a column. Bare numbers may stand among amounts of money, but among
// percentages 0.5 could be either 0.5% or 50%, so there the more common form wins.
std::string column_unit(const Column& column) {
  std::map<std::string, std::size_t> uses_by_unit;
  std::size_t bare = 0;
  for_each_present_text(column, [&](std::size_t, std::string_view text, std::size_t uses) {
    if (const auto number = read_number(text)) {
      (number->unit.empty() ? bare : uses_by_unit[std::string(number->unit)]) += uses;
    }
  });
  if (uses_by_unit.empty()) return "";
  const auto [unit, uses] =
      *std::ranges::max_element(uses_by_unit, {}, [](const auto& entry) { return entry.second; });
  return uses >= bare + column.cells.count_numbers() || unit != "%" ? unit : "";
}

std::optional<DateReadings> readings_of(std::string_view text, const DateRules& rules) {
  const std::optional<DateReadings> readings =
      rules.takes_any_form ? read_any_date(text) : read_date(text);
  if (rules.format == nullptr) return readings;
  std::optional<double> value = read_date_as(std::string(text), *rules.format);
  // What is the same in every order, such as ISO, needs no format. Another separator changes no
  // order.
  if (!value && readings &&
      std::ranges::count(*readings, readings->front()) == std::ssize(*readings))
    return readings;
  if (const auto order = order_of_format(*rules.format);
      !value && readings && order && rules.takes_any_form)
    value = (*readings)[*order];
  return DateReadings{value, value, value};
}

}  // namespace

MarkEvidence text_evidence(const Column& column) {
  MarkEvidence evidence;
  std::size_t others = 0;
  for_each_present_text(column, [&](std::size_t, std::string_view text, std::size_t uses) {
    const auto number = read_number(text);
    if (!number) others += uses;
    if (number && !number->with_decimal_comma) evidence.point += uses;
    if (number && !number->with_decimal_point) evidence.comma += uses;
  });
  return 2 * others < column.cells.size() - column.count_missing() ? evidence : MarkEvidence{};
}

std::size_t count_decimal_points(const Column& column) {
  return static_cast<std::size_t>(std::ranges::count_if(column.cells.all(), [&](Cell cell) {
    if (cell.is_text()) return false;
    if (!cell.is_decimal())
      return column.cells.number(cell) != std::floor(column.cells.number(cell));
    const bool may_be_grouped =
        cell.decimals() == 3 && cell.digits() >= 1'000 && cell.digits() < 1'000'000;
    return cell.decimals() > 0 && !may_be_grouped;
  }));
}

bool has_number_with_comma(const Column& column) {
  bool found = false;
  for_each_present_text(column, [&](std::size_t, std::string_view text, std::size_t) {
    found = found || (text.find(',') != std::string_view::npos && read_number(text));
  });
  return found;
}

Reading read_numbers(Column& column, std::optional<char> decimal) {
  const std::string unit = column_unit(column);
  // In these two cases a plain number may not mean what it seems to.
  const auto has_decimals = [&](Cell cell) {
    return !cell.is_text() && (!cell.is_decimal() || cell.decimals() > 0);
  };
  if (unit == "%" || (decimal == ',' && std::ranges::any_of(column.cells.all(), has_decimals))) {
    column.cells.spell_out();
  }
  std::optional<std::size_t> ambiguous;
  Reading reading =
      read_texts(column, [&](std::size_t index, std::string_view text) -> std::optional<double> {
        const auto number = read_number(text);
        if (!number) return std::nullopt;
        const auto value = decimal == ',' ? number->with_decimal_comma : number->with_decimal_point;
        if (number->unit != unit && (!number->unit.empty() || (unit == "%" && value != 0.0))) {
          return std::nullopt;
        }
        const bool in_doubt = !decimal && text.find(',') != std::string_view::npos &&
                              number->with_decimal_point != number->with_decimal_comma;
        if (in_doubt && !ambiguous) ambiguous = index;
        return value;
      });
  reading.ambiguous = ambiguous;
  reading.read_cells += column.cells.count_numbers();
  return reading;
}

bool may_have_thousands_points(const Column& column) {
  const auto has = [&](const auto& is) {
    return std::ranges::any_of(column.cells.all(),
                               [&](Cell cell) { return cell.is_decimal() && is(cell); });
  };
  return has([](Cell cell) { return cell.decimals() == 3; }) &&
         has([](Cell cell) { return cell.decimals() == 0 && cell.digits() >= 100; }) &&
         !has([](Cell cell) { return cell.decimals() == 0 && cell.digits() >= 1'000; }) &&
         count_decimal_points(column) == 0;
}

Reading read_dates(const Column& column, const DateRules& rules) {
  std::map<std::size_t, DateReadings> dates;
  std::array<std::size_t, date_orders.size()> fitting{};
  for_each_present_text(column, [&](std::size_t index, std::string_view text, std::size_t uses) {
    const std::optional<DateReadings> readings = readings_of(text, rules);
    if (!readings) return;
    dates.emplace_hint(dates.end(), index, *readings);
    for (std::size_t order = 0; order < fitting.size(); ++order)
      fitting[order] += (*readings)[order] ? uses : 0;
  });

  const auto best = static_cast<std::size_t>(std::ranges::max_element(fitting) - fitting.begin());
  std::optional<std::size_t> known_order = rules.known_order;
  if (!known_order && rules.trained_order && fitting.at(*rules.trained_order) == fitting[best])
    known_order = rules.trained_order;
  const std::size_t order = known_order.value_or(best);
  std::optional<std::size_t> ambiguous;
  std::optional<std::size_t> example;
  Reading reading =
      read_texts(column, [&](std::size_t index, std::string_view) -> std::optional<double> {
        const auto found = dates.find(index);
        if (found == dates.end()) return std::nullopt;
        for (std::size_t rival = 0; rival < fitting.size(); ++rival) {
          if (found->second[rival] == found->second[order]) continue;
          example = index;
          if (!known_order && !ambiguous && fitting[rival] == fitting[order]) ambiguous = index;
        }
        return found->second[order];
      });
  reading.ambiguous = ambiguous;
  if (example) reading.date_order = order;
  reading.date_example = example.value_or(0);
  reading.stray_cells += column.cells.count_numbers();
  return reading;
}

}  // namespace vnet
