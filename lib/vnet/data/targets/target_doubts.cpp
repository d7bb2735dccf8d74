#include "vnet/data/targets/target_doubts.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/name_words.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/statistics.hpp"
#include "vnet/data/table/strays.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

constexpr const char* choice_of_task =
    "pass --task classification for codes, or --task regression for a quantity";

// -1, 99, -999.9, 8888, and the ends of short integers.
bool is_written_as_a_sentinel(double value) {
  if (value == -1 || value == -32'768 || std::abs(value) == 32'767 || value == 65'535) return true;
  if (value > -9 && value < 77) return false;
  std::string digits = number_text(std::abs(value));
  std::erase(digits, '.');
  return digits.front() >= '7' && digits.find_first_not_of(digits.front()) == std::string::npos;
}

// Of a target's markers, each end has at most so many, such as 97, 98 and 99.
constexpr std::size_t most_markers = 3;
// So many values show how far a target reaches.
constexpr std::size_t fewest_others = 10;

struct Uses {
  std::size_t first_row;
  std::size_t rows = 0;
};
using Tally = std::map<double, Uses>;

// Counts the rows of each value, apart from those of weight 0. Of many values it keeps both ends.
Tally tally_of(const Table& table, const Column& target) {
  constexpr std::size_t kept_at_an_end = most_markers + fewest_others;
  const std::vector<const Column*> weights = table.with_role(Role::weight);
  Tally tally;
  // The values between these two have been dropped.
  std::pair dropped(HUGE_VAL, -HUGE_VAL);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double value = target.value(row);
    if (std::isnan(value) || (value >= dropped.first && value <= dropped.second) ||
        (!weights.empty() && weights.front()->value(row) == 0))
      continue;
    ++tally.try_emplace(value, Uses{row}).first->second.rows;
    if (tally.size() <= 2 * kept_at_an_end) continue;
    const auto middle = std::next(tally.begin(), kept_at_an_end);
    dropped = {std::min(dropped.first, middle->first), std::max(dropped.second, middle->first)};
    tally.erase(middle);
  }
  return tally;
}

// Whether so many of the lowest and of the highest values stand apart from all others, as markers
// do.
bool are_markers(std::span<const Tally::value_type> values, std::size_t low, std::size_t high) {
  if (values.size() < low + high + 2) return false;
  const std::span others = values.subspan(low, values.size() - low - high);
  std::size_t other_rows = 0;
  for (const auto& [value, uses] : others) other_rows += uses.rows;
  const double lowest = others.front().first;
  const double highest = others.back().first;
  const auto is_a_marker = [&](const Tally::value_type& entry) {
    const auto& [value, uses] = entry;
    // One far value is an outlier, a far one among a few is a class, and 0 is an amount of nothing.
    const bool recurs = uses.rows > 2 && others.size() >= fewest_others && value != 0;
    // Below values that are never negative, it need not be as far.
    return (recurs || is_written_as_a_sentinel(value)) &&
           (std::max(lowest - value, value - highest) > 2 * (highest - lowest) ||
            (value <= -99 && lowest >= 0));
  };
  return other_rows >= fewest_others && std::ranges::all_of(values.first(low), is_a_marker) &&
         std::ranges::all_of(values.last(high), is_a_marker);
}

// Beside answers and grades, NA is no answer and no grade.
bool is_a_name(std::string_view label) {
  const std::string word = ascii_lower(label);
  return word.size() > 1 && word != "yes" && word != "no" && word != "true" && word != "false" &&
         !plain_number(word);
}

bool looks_like_an_abbreviation(std::string_view label) {
  return label.size() >= 2 && label.size() <= 5 &&
         std::ranges::all_of(label, [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool marks_gaps_among_numbers(const Table& table, std::string_view marker) {
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    const Dictionary& texts = column.cells.texts();
    for (std::size_t i = 0; i < texts.size() && column.kind == ColumnKind::number; ++i) {
      if (texts[i] == marker) return true;
    }
    return false;
  });
}

}  // namespace

bool is_shaped_like_a_count(const Table& table, const Column& target) {
  constexpr std::size_t fewest_values = 5;
  constexpr double thin_share = 0.1;
  const Tally tally = tally_of(table, target);
  if (tally.size() < fewest_values || names_a_class(target.name)) return false;
  std::vector<double> rows;
  for (const auto& [value, uses] : tally) rows.push_back(static_cast<double>(uses.rows));
  if (2 * std::ranges::count(rows, 1) >= std::ssize(rows)) return true;
  if (std::min(rows.front(), rows.back()) > std::max(1.0, thin_share * std::ranges::max(rows)))
    return false;
  // A few values cannot show more, and the thin end has already spoken for it.
  return thinning(rows) > 2;
}

void refuse_sentinels(const Table& table, const Column& target, const CellRules& rules) {
  if (target.kind != ColumnKind::number || value_for(rules.missing, target.name) != nullptr) return;
  const Tally tally = tally_of(table, target);
  const std::vector<Tally::value_type> values(tally.begin(), tally.end());
  std::span<const Tally::value_type> others = values;
  for (std::size_t low = 0; low <= most_markers; ++low) {
    for (std::size_t high = 0; high <= most_markers; ++high) {
      if (values.size() < others.size() + low + high && are_markers(values, low, high))
        others = std::span(values).subspan(low, values.size() - low - high);
    }
  }
  if (others.size() == values.size()) return;
  const double lowest = others.front().first;
  const double highest = others.back().first;
  std::vector<std::string> sentinels;
  std::optional<std::size_t> first_row;
  for (const auto& [value, uses] : values) {
    if (value >= lowest && value <= highest) continue;
    sentinels.push_back(number_text(value));
    if (!first_row) first_row = uses.first_row;
  }
  throw Error(Failure::file,
              fmt::format("{}: {} could mark a missing target, since the others lie from {} to {}",
                          table.place_of(first_row.value(), target), sentinels.front(),
                          number_text(lowest), number_text(highest)),
              fmt::format("if it does, pass {}; if it is a value, pass {}",
                          missing_flag(rules, target.name, sentinels),
                          missing_flag(rules, target.name, {})));
}

void refuse_marker_like_a_class(const Table& table, const Column& target, const CellRules& rules) {
  if (!target.holds_texts() || value_for(rules.missing, target.name) != nullptr) return;
  std::size_t rarest_class = table.rows;
  target.for_each_present_text([&](std::size_t, std::string_view, std::size_t uses) {
    rarest_class = std::min(rarest_class, uses);
  });
  if (!target.has_present_text(is_a_name)) return;
  const bool has_abbreviations = !target.has_present_text(std::not_fn(looks_like_an_abbreviation));
  const Dictionary& texts = target.cells.texts();
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string word = ascii_lower(texts[i]);
    if (target.is_present_text(i) || (word != "na" && word != "n/a" && word != "null")) continue;
    const bool is_common = texts.uses(i) > 1 && 2 * texts.uses(i) >= rarest_class &&
                           !marks_gaps_among_numbers(table, texts[i]);
    if (!is_common && !(has_abbreviations && texts[i] == "NA")) continue;
    Json as_a_class = Json::object();
    for (const auto& [column, markers] : rules.missing) as_a_class[column] = markers;
    as_a_class[target.name] = Json::array();
    throw Error(
        Failure::file,
        fmt::format("{}: {}, in {}, could be a class or a missing target",
                    table.place_of(first_row_of(target, i), target), quote(texts[i]),
                    counted(texts.uses(i), "row")),
        fmt::format("pass {} for a class, or {} to leave those rows out",
                    set_flag("data.missing", as_a_class), missing_flag(rules, target.name, {})));
  }
}

void refuse_codes_as_quantity(const Table& table, const Column& target) {
  constexpr std::size_t rows_of_a_class = 5;
  constexpr std::size_t most_classes = 1'000;
  if (target.kind != ColumnKind::number || !target.notation.unit.empty() ||
      !target.notation.sign.empty() || target.notation.is_duration)
    return;
  std::map<double, double> counts;
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double value = target.value(row);
    if (std::isnan(value)) continue;
    ++counts[value];
    if (value != std::floor(value) || value < 0 || value > 0x1p63 - 1024 ||
        counts.size() > most_classes || rows_of_a_class * counts.size() > table.rows)
      return;
  }
  if (counts.size() < 3) return;
  std::vector<double> values;
  std::vector<double> rows;
  std::vector<double> steps;
  std::int64_t unit = 0;
  for (const auto& [value, count] : counts) {
    if (!values.empty())
      unit = std::gcd(unit, std::llround(steps.emplace_back(value - values.back())));
    values.push_back(value);
    rows.push_back(count);
  }
  // A quantity whose values all recur leaves few out between them, unless it is rounded.
  const bool lie_apart = quantile(rows, 0.25) >= rows_of_a_class - 2 &&
                         quantile(steps, 0.5) > 3 * static_cast<double>(unit) && !are_round(values);
  if (!lie_apart && !names_a_code(target.name)) return;
  throw Error(
      Failure::usage,
      fmt::format(
          "{}: the target {} has {} that recur, such as {}, and could be codes or a quantity",
          table.source, quote(target.name), counted(values.size(), "whole number"),
          number_text(values[values.size() / 2])),
      choice_of_task);
}

void refuse_quantity_as_codes(const Table& table, const Column& target, std::size_t most_classes) {
  if (!target.holds_texts() || !target.types.has_only_strings()) return;
  const auto is_no_amount = [](std::string_view text) {
    return !std::ranges::all_of(text, is_digit) || is_zero_padded(text) || is_long_integer(text);
  };
  std::size_t values = 0;
  target.for_each_present_text([&](std::size_t, std::string_view, std::size_t) { ++values; });
  if (values <= most_classes || target.has_present_text(is_no_amount)) return;
  throw Error(
      Failure::usage,
      fmt::format("{}: the target {} has {} stored as text, which could be codes or a quantity",
                  table.source, quote(target.name), counted(values, "whole number")),
      choice_of_task);
}

}  // namespace vnet
