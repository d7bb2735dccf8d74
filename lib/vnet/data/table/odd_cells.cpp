#include "vnet/data/table/odd_cells.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "vnet/core/text.hpp"
#include "vnet/data/table/amounts.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

enum class Oddity : std::uint8_t {
  word,       // or a sign, or a range such as 3-5
  mistyped,   // 1O5, 12..5
  annotated,  // 12kg, about 12, 4a
  code,       // PC 17599, 85123A
};

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }

bool is_range(std::string_view text) {
  return std::ranges::any_of(std::array{"-", "–", "~", " to "}, [&](std::string_view dash) {
    const std::size_t at = text.find(dash, 1);
    if (at == std::string_view::npos) return false;
    const auto low = read_amount(trim(text.substr(0, at)));
    const auto high = read_amount(trim(text.substr(at + dash.size())));
    return low && high && low->with_decimal_point < high->with_decimal_point;
  });
}

// Whether one character is too many. A capital at either end is how codes are made.
bool has_a_stray_character(std::string_view text) {
  constexpr std::size_t longest_number = 24;
  for (std::size_t i = 0; i < text.size() && text.size() <= longest_number; ++i) {
    const bool may_be_meant = is_capital(text[i]) && (i == 0 || i + 1 == text.size());
    if (!is_digit(text[i]) && !may_be_meant && plain_number(std::string(text).erase(i, 1)))
      return true;
  }
  return false;
}

Oddity oddity_of(std::string_view text) {
  if (std::ranges::none_of(text, is_digit) || is_range(text)) return Oddity::word;
  if (read_number(text) || text.find_first_not_of("0123456789.,' OoIl") == std::string_view::npos)
    return Oddity::mistyped;
  const std::optional<Amount> amount = read_amount(text);
  if (amount && std::ranges::none_of(amount->unit, is_digit))
    return std::ranges::all_of(amount->unit, is_capital) && !amount->unit.empty() &&
                   text.find(' ') == std::string_view::npos
               ? Oddity::code
               : Oddity::annotated;
  if (has_a_stray_character(text)) return Oddity::mistyped;
  const bool has_small_words =
      text.find(' ') != std::string_view::npos && std::ranges::none_of(text, is_capital);
  return has_small_words ? Oddity::annotated : Oddity::code;
}

}  // namespace

bool is_known_marker(std::string_view text) {
  constexpr std::array<std::string_view, 23> markers{
      "-",       "--",    "---",    "–",     "—",      "−",       ".",      "..",
      "...",     "…",     "nd",     "n.d.",  "n/d",    "n.a.",    "nat",    "#div/0!",
      "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#error!"};
  constexpr std::size_t longest = 8;
  return text.size() <= longest && std::ranges::count(markers, ascii_lower(text)) > 0;
}

NumberSummary summarize_numbers(const Cells& cells) {
  constexpr std::size_t most_counted = 10'000;
  NumberSummary summary;
  std::unordered_set<double> values;
  for (const Cell cell : cells.all()) {
    if (cell.is_text()) continue;
    const double value = cells.number(cell);
    ++summary.cells;
    if (value == std::floor(value)) ++summary.whole_cells;
    if (values.size() < most_counted) values.insert(value);
  }
  summary.distinct = values.size();
  return summary;
}

OddCells sort_odd_cells(const Column& column, std::span<const std::size_t> texts) {
  if (texts.empty()) return {};
  const Dictionary& all = column.cells.texts();
  std::map<std::string, std::size_t> rows_by_word;
  for (const std::size_t text : texts) rows_by_word[case_folded(all[text])] += all.uses(text);

  // Among grades, which all recur, a text that recurs as they do is one more grade.
  constexpr std::size_t rows_of_a_grade = 3;
  const NumberSummary numbers = summarize_numbers(column.cells);
  const bool has_grades = numbers.cells > 0 && numbers.whole_cells == numbers.cells &&
                          numbers.cells >= rows_of_a_grade * numbers.distinct;
  OddCells odd;
  std::size_t codes = 0;
  for (const std::size_t text : texts) {
    const Oddity oddity = oddity_of(all[text]);
    std::string word = case_folded(all[text]);
    const std::size_t rows = rows_by_word[word];
    const bool is_a_grade = has_grades && oddity != Oddity::mistyped && rows >= rows_of_a_grade &&
                            10 * rows * numbers.distinct >= numbers.cells;
    if (oddity == Oddity::code) ++codes;
    if ((oddity == Oddity::word && rows > 1) || is_a_grade) {
      odd.gap_words.push_back(std::move(word));
    } else {
      odd.errors.push_back(text);
    }
  }
  std::ranges::sort(odd.gap_words);
  odd.gap_words.erase(std::unique(odd.gap_words.begin(), odd.gap_words.end()), odd.gap_words.end());
  // Many is ten, or in a column of few values a tenth of them.
  const std::size_t many = std::clamp<std::size_t>(numbers.distinct / 10, 3, 10);
  odd.make_codes = 2 * numbers.whole_cells > numbers.cells && codes >= many;
  return odd;
}

}  // namespace vnet
