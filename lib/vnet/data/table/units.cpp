#include "vnet/data/table/units.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

enum class Dimension : std::uint8_t { count, time, length, area, volume, mass, bytes };

struct KnownUnit {
  std::string_view names;  // each between bars
  Dimension dimension;
  double size;
};

// A name such as "m" stands for several, and the other unit of a pair tells which.
constexpr std::array<KnownUnit, 30> known_units{{
    {"||", Dimension::count, 1},
    {"|k|K|", Dimension::count, 1e3},
    {"|M|", Dimension::count, 1e6},
    {"|B|bn|", Dimension::count, 1e9},
    {"|ms|", Dimension::time, 1e-3},
    {"|s|sec|second|", Dimension::time, 1},
    {"|m|min|minute|", Dimension::time, 60},
    {"|h|hr|hrs|hour|", Dimension::time, 3'600},
    {"|d|day|", Dimension::time, 86'400},
    {"|wk|week|", Dimension::time, 604'800},
    {"|mo|month|", Dimension::time, 2'629'746},
    {"|yr|yrs|year|", Dimension::time, 31'556'952},
    {"|mm|", Dimension::length, 1},
    {"|cm|", Dimension::length, 10},
    {"|m|", Dimension::length, 1e3},
    {"|km|", Dimension::length, 1e6},
    {"|in|inch|inche|", Dimension::length, 25.4},
    {"|ft|feet|", Dimension::length, 304.8},
    {"|mi|mile|", Dimension::length, 1'609'344},
    {"|m2|m²|sqm|sq m|", Dimension::area, 1},
    {"|ft2|ft²|sqft|sq ft|", Dimension::area, 0.09290304},
    {"|ml|mL|cc|", Dimension::volume, 1},
    {"|l|L|", Dimension::volume, 1e3},
    {"|mg|", Dimension::mass, 1},
    {"|g|", Dimension::mass, 1e3},
    {"|kg|Kg|KG|", Dimension::mass, 1e6},
    {"|lb|lbs|", Dimension::mass, 453'592.37},
    {"|MB|", Dimension::bytes, 1},
    {"|GB|", Dimension::bytes, 1e3},
    {"|TB|", Dimension::bytes, 1e6},
}};

using CellsByWord = std::map<std::string, std::size_t>;

// What stands beside a column's numbers.
struct UnitTally {
  CellsByWord units, signs;
  std::size_t unsigned_cells = 0;
  std::size_t bare_cells = 0;
  std::size_t unit_cells = 0;
  std::size_t unit_texts = 0;
  std::size_t duration_cells = 0;  // in several parts, so that they are no amounts
  std::size_t duration_texts = 0;
};

UnitTally tally_units(const Column& column) {
  UnitTally tally;
  tally.unsigned_cells = tally.bare_cells = column.cells.count_numbers();
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    const std::optional<Amount> amount = read_amount(text);
    if ((!amount || std::ranges::any_of(amount->unit, is_digit)) && read_duration(text)) {
      tally.duration_cells += uses;
      ++tally.duration_texts;
    } else if (amount) {
      (amount->sign.empty() ? tally.unsigned_cells : tally.signs[amount->sign]) += uses;
      (amount->unit.empty() ? tally.bare_cells : tally.unit_cells) += uses;
      if (amount->unit.empty()) return;
      tally.units[amount->unit] += uses;
      ++tally.unit_texts;
    }
  });
  return tally;
}

const CellsByWord::value_type& most_used(const CellsByWord& words) {
  return *std::ranges::max_element(words, {}, &CellsByWord::value_type::second);
}

// Bare numbers may stand among amounts of money, but among percentages 0.5 could be either 0.5% or
// 50%, so there the more common form wins.
std::string sign_of(const UnitTally& tally) {
  if (tally.signs.empty()) return "";
  const auto& [sign, cells] = most_used(tally.signs);
  return sign != "%" || cells >= tally.unsigned_cells ? sign : "";
}

bool holds_durations(const Column& column, const UnitTally& tally) {
  if (tally.duration_cells == 0) return false;
  if (tally.duration_cells > tally.bare_cells) return true;
  // Times under a minute are often written as bare seconds.
  return tally.duration_texts > 1 && std::ranges::all_of(column.cells.all(), [&](Cell cell) {
           return cell.is_text() || column.cells.number(cell) < 60;
         });
}

// The letter of a seat, an ordinal's ending, an hour's half of the day and a street are none.
bool may_be_one_of_several_units(std::string_view word) {
  constexpr std::array<std::string_view, 6> others{"st", "nd", "rd", "th", "am", "pm"};
  return word.size() > 1 && word.find(' ') == std::string_view::npos &&
         std::ranges::count_if(word, is_digit) <= 1 &&
         std::ranges::count(others, ascii_lower(word)) == 0;
}

// 950, 1.2K and 3M.
bool holds_multiples(const UnitTally& tally) {
  return (tally.units.contains("K") || tally.units.contains("k")) && tally.unit_texts > 1 &&
         (tally.units.size() > 1 || tally.bare_cells > 0) &&
         std::ranges::all_of(
             tally.units, [](const auto& unit) { return unit_factor(unit.first, "").has_value(); });
}

void choose_units(Column& column, const UnitTally& tally) {
  constexpr std::size_t most_unrelated_units = 3;
  const std::string main = holds_multiples(tally) ? "" : most_used(tally.units).first;
  // A few values, such as "3 stars", serve as well as categories, and may be labels.
  const std::size_t most_categories = column.role == Role::target ? 20 : 10;
  // A tenth of the rows are too many for slips, so such a column is written in two forms.
  const std::size_t bare = column.cells.count_numbers();
  const bool is_measure = column.cells.texts().size() > most_categories &&
                          (tally.unit_cells > bare ||
                           (9 * tally.unit_cells >= bare && may_be_one_of_several_units(main)));
  if (!main.empty() && !is_currency(main) && !is_measure) return;

  std::vector<std::string> others;
  std::vector<std::string> unrelated;
  std::size_t unrelated_cells = 0;
  for (const auto& [unit, cells] : tally.units) {
    if (unit == main) continue;
    if (unit_factor(unit, main)) {
      others.push_back(unit);
    } else if (cells > 1) {
      unrelated.push_back(unit);
      unrelated_cells += cells;
    }
  }
  const bool are_units = unrelated.size() < most_unrelated_units &&
                         may_be_one_of_several_units(main) &&
                         std::ranges::all_of(unrelated, may_be_one_of_several_units);
  // Slips are rare, and differ. Other endings that are common make the texts codes.
  if (!are_units && 10 * unrelated_cells > tally.unit_cells) return;
  // A target has no input that could tell its unit.
  if (are_units && column.role == Role::feature)
    others.insert(others.end(), unrelated.begin(), unrelated.end());
  column.notation.unit = main;
  column.notation.other_units = std::move(others);
}

}  // namespace

bool is_currency(std::string_view word) {
  constexpr std::array<std::string_view, 30> names{
      "USD", "EUR", "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "NZD", "INR",
      "BRL", "MXN", "ZAR", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "TRY",
      "RUB", "KRW", "SGD", "HKD", "Rs",  "Rs.", "kr",  "kr.", "zł",  "Kč"};
  const auto letters =
      static_cast<std::size_t>(std::ranges::find_if_not(word, is_letter) - word.begin());
  const std::string amount = std::string(word.substr(letters)) + "1";
  const auto sign = read_number(amount);
  return std::ranges::count(names, word) > 0 ||
         (letters > 0 && letters <= 3 && sign && !sign->unit.empty() && sign->unit != "%");
}

std::string singular(std::string_view word) {
  return std::string(word.size() > 3 && word.ends_with('s') ? word.substr(0, word.size() - 1)
                                                            : word);
}

std::optional<double> unit_factor(std::string_view from, std::string_view to) {
  const std::string from_name = '|' + std::string(from) + '|';
  const std::string to_name = '|' + std::string(to) + '|';
  for (const KnownUnit& target : known_units) {
    if (target.names.find(to_name) == std::string_view::npos) continue;
    for (const KnownUnit& origin : known_units) {
      if (origin.dimension == target.dimension &&
          origin.names.find(from_name) != std::string_view::npos)
        return origin.size / target.size;
    }
  }
  return std::nullopt;
}

void infer_units(Column& column) {
  const UnitTally tally = tally_units(column);
  column.notation.sign = column.types.percents ? "%" : sign_of(tally);
  column.notation.is_duration = holds_durations(column, tally);
  if (!column.notation.is_duration && !tally.units.empty()) choose_units(column, tally);
}

}  // namespace vnet
