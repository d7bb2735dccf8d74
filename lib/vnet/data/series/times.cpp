#include "vnet/data/series/times.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/series/calendar.hpp"
#include "vnet/data/table/date_format.hpp"
#include "vnet/data/table/name_words.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

constexpr TimeUnit month_in_days{days_in_a_year / 12, 1};
constexpr TimeUnit quarter_in_days{days_in_a_year / 4, 1};
constexpr TimeUnit hour_in_days{1.0 / 24, 0};

std::optional<TimeUnit> named_unit(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, TimeUnit>, 5> units{
      {{" month mon mo mnth mth ", month_in_days},
       {" quarter qtr q ", quarter_in_days},
       {" week wk ", {7, 1}},
       {" day doy ", {1, 1}},
       {" hour hr ", hour_in_days}}};
  for (const std::string& word : words_of(name)) {
    for (const auto& [words, unit] : units) {
      if (words.find(' ' + word + ' ') != std::string_view::npos) return unit;
    }
  }
  return std::nullopt;
}

// What a column adds to the time of each row.
std::vector<double> offsets_in(const Column& finer, ColumnKind whole) {
  const TimeUnit unit = unit_of_part(finer.name, finer.kind.value(), whole);
  std::vector<double> by_text;
  for (std::size_t i = 0; i < finer.cells.texts().size() && finer.holds_texts(); ++i)
    by_text.push_back(offset_of_text(finer.cells.texts()[i], unit));
  std::vector<double> offsets(finer.cells.size());
  for (std::size_t row = 0; row < offsets.size(); ++row)
    offsets[row] = finer.holds_texts() ? by_text[finer.cells[row].index()]
                                       : unit.length * (finer.value(row) - unit.first);
  return offsets;
}

}  // namespace

TimeUnit unit_of_part(std::string_view name, ColumnKind kind, ColumnKind whole) {
  const bool follows_date = whole == ColumnKind::date;
  const TimeUnit unit =
      kind == ColumnKind::date
          ? TimeUnit{1, 0}
          : named_unit(name).value_or(follows_date ? hour_in_days : month_in_days);
  return {unit.length / (follows_date ? 1 : days_in_a_year), unit.first};
}

double offset_of_text(std::string_view text, TimeUnit unit) {
  std::string_view rest = text;
  std::optional<double> number = take_month(rest);
  if (!number)
    number = plain_number(text.substr(std::min(text.find_first_not_of("QqMmWwtr "), text.size())));
  return unit.length * (number.value_or(missing_value) - unit.first);
}

std::vector<double> times_in(const Column& time, const Column* finer) {
  std::vector<double> times = finer != nullptr ? offsets_in(*finer, time.kind.value())
                                               : std::vector<double>(time.cells.size());
  for (std::size_t row = 0; row < times.size(); ++row) times[row] += time.value(row);
  return times;
}

std::vector<double> split_times(const Table& table) {
  const std::vector<const Column*> columns = table.with_role(Role::split);
  const Column& time = *columns.front();
  if (time.holds_texts()) {
    throw Error(
        Failure::usage,
        fmt::format("data.split: column {} holds neither dates nor numbers", quote(time.name)),
        "name a column of times, or say how its dates are written in data.date_format");
  }
  const Column* const finer = columns.size() > 1 ? columns.back() : nullptr;
  std::vector<double> times = times_in(time, finer);
  for (std::size_t row = 0; row < table.rows && finer != nullptr; ++row) {
    if (!std::isnan(times[row]) || time.is_missing(row) || finer->is_missing(row)) continue;
    throw Error(Failure::file,
                fmt::format("{}: {} is no part of a time", table.place_of(row, *finer),
                            quote(finer->text(row))),
                "write a number, the English name of a month, or a quarter as in Q1");
  }
  return times;
}

const Column* finer_column_for(const Column& years, const Table& table) {
  const auto is_whole = [&](std::uint32_t row) {
    return years.is_missing(row) || years.value(row) == std::floor(years.value(row));
  };
  if (years.kind != ColumnKind::number || !std::ranges::all_of(all_rows(table.rows), is_whole))
    return nullptr;
  // A file that has both gives the finer time by its months.
  for (const TimeUnit wanted : {month_in_days, quarter_in_days}) {
    for (const Column* const column : table.with_role(Role::feature)) {
      const std::optional<TimeUnit> unit = named_unit(column->name);
      if (!unit || unit->length != wanted.length || column->kind == ColumnKind::date) continue;
      if (std::ranges::all_of(offsets_in(*column, ColumnKind::number),
                              [](double share) { return share >= 0 && share < 0.99; }))
        return column;
    }
  }
  return nullptr;
}

std::vector<double> distinct_times(std::span<const double> times, const RowList& rows) {
  std::vector<double> distinct;
  for (const std::uint32_t row : rows) {
    if (!std::isnan(times[row])) distinct.push_back(times[row]);
  }
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return distinct;
}

}  // namespace vnet
