#include "vnet/data/table/odd_cells.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_set>

#include "vnet/core/digest.hpp"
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

Oddity oddity_among_numbers(std::string_view text) {
  if (std::ranges::none_of(text, is_digit) || is_range(text)) return Oddity::word;
  // Feet and inches, as in 5'10, are no slip.
  if (!read_number(text) && text.find('\'') == 1) return Oddity::annotated;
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

// A date in another order than the column's must not pass for a gap, nor a 30 February.
Oddity oddity_among_dates(std::string_view text) {
  if (text.find_first_of("123456789") == std::string_view::npos) return Oddity::word;  // 0000-00-00
  std::string possible(text);
  std::ranges::replace_if(possible, [](char c) { return is_digit(c) || c == 'O'; }, '1');
  return read_date(possible) || read_any_date(text) ? Oddity::mistyped : Oddity::code;
}

Oddity oddity_of(std::string_view text, ColumnKind kind) {
  return kind == ColumnKind::date ? oddity_among_dates(text) : oddity_among_numbers(text);
}

// Stands for all words, in a column that has too many to list.
constexpr std::string_view any_word = "**any**";

// What only one row says may be private, so a model keeps no more than a short digest of it.
std::string concealed(std::string_view word) { return '#' + Digest().add(word).hex().substr(0, 8); }

// One of very few words, at the start of one of the last rows, may head a footer, as "Mean" does.
bool may_head_a_footer(const Column& column, const Reading& reading, std::size_t text) {
  constexpr std::size_t longest_footer = 3;
  const std::span cells = column.cells.all();
  return column.position == 0 && reading.strays.size() <= longest_footer &&
         column.cells.texts().uses(text) == 1 &&
         std::ranges::any_of(cells.last(std::min(cells.size(), longest_footer)),
                             [&](Cell cell) { return cell.is_text() && cell.index() == text; });
}

// Whether a few whole numbers are names as the words beside them are: the words are a third of all
// labels, or the numbers are neither near each other nor round, as those of a scale would be.
bool are_labels(const Column& column, const NumberSummary& numbers, std::size_t words) {
  constexpr std::size_t most_names = 20;
  if (words == 0 || numbers.distinct > most_names) return false;
  std::set<double> values;
  for (const Cell cell : column.cells.all()) {
    if (!cell.is_text()) values.insert(column.cells.number(cell));
  }
  const double span = *values.rbegin() - *values.begin();
  return 2 * words >= values.size() || (span > 100.0 * static_cast<double>(values.size()) &&
                                        std::ranges::any_of(values, [](double value) {
                                          return value > 100 && std::fmod(value, 5) != 0;
                                        }));
}

}  // namespace

bool is_sign(std::string_view text) {
  constexpr std::size_t longest = 4;
  return text == "†" || text == "‡" || text == "·" ||
         (text.size() <= longest && std::ranges::all_of(text, [](char c) {
            return c > ' ' && c <= '~' && !is_digit(c) && !is_letter(c);
          }));
}

bool is_stray_word(std::string_view text, ColumnKind kind) {
  return oddity_of(text, kind) != Oddity::mistyped;
}

bool is_gap_word(const Notation& notation, ColumnKind kind, std::string_view text) {
  const auto has = [&](std::string_view word) {
    return std::binary_search(notation.gap_words.begin(), notation.gap_words.end(), word);
  };
  if (notation.gap_words.empty()) return false;
  const std::string word = case_folded(text);
  return has(word) || has(concealed(word)) || (has(any_word) && is_stray_word(text, kind));
}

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

OddCells sort_odd_cells(const Column& column, ColumnKind kind, const Reading& reading) {
  if (reading.strays.empty()) return {};
  const Dictionary& all = column.cells.texts();
  std::map<std::string, std::size_t> rows_by_word;
  std::map<Oddity, std::size_t> texts_by_oddity;
  std::map<Oddity, std::size_t> cells_by_oddity;
  for (const std::size_t text : reading.strays) {
    const Oddity oddity = oddity_of(all[text], kind);
    rows_by_word[case_folded(all[text])] += all.uses(text);
    ++texts_by_oddity[oddity];
    cells_by_oddity[oddity] += all.uses(text);
  }
  constexpr std::size_t texts_of_a_form = 3;

  // Among grades, which all recur, a text that recurs as they do is one more grade.
  constexpr std::size_t rows_of_a_grade = 3;
  const NumberSummary numbers = summarize_numbers(column.cells);
  const bool has_grades = kind == ColumnKind::number && numbers.cells > 0 &&
                          numbers.whole_cells == numbers.cells &&
                          numbers.cells >= rows_of_a_grade * numbers.distinct;

  std::set<std::string> recurring;
  std::set<std::string> rare;
  std::set<std::string> grades;
  for (const std::size_t text : reading.strays) {
    const Oddity oddity = oddity_of(all[text], kind);
    const std::string word = case_folded(all[text]);
    const std::size_t rows = rows_by_word[word];
    // One "12kg" is a slip, but several such texts are a habit.
    const bool is_a_slip =
        oddity == Oddity::mistyped ||
        (oddity == Oddity::annotated && texts_by_oddity[oddity] < texts_of_a_form);
    if (has_grades && oddity != Oddity::mistyped && rows >= rows_of_a_grade &&
        10 * rows * numbers.distinct >= numbers.cells)
      grades.insert(word);
    if ((oddity == Oddity::word && rows > 1) || grades.contains(word)) {
      recurring.insert(word);
    } else if (is_lenient(column) && !is_a_slip && !may_head_a_footer(column, reading, text)) {
      rare.insert(concealed(word));
    }
  }
  constexpr std::size_t most_rare_words = 100;
  if (rare.size() > most_rare_words) rare = {std::string(any_word)};
  recurring.merge(rare);

  // Many is ten, or in a column of few values a tenth of them.
  const std::size_t many = std::clamp<std::size_t>(numbers.distinct / 10, 3, 10);
  const bool are_codes =
      2 * numbers.whole_cells > numbers.cells && texts_by_oddity[Oddity::code] >= many;
  // A tenth of the rows are too many for slips, so they are a second form that cannot be read.
  const Oddity other_form = kind == ColumnKind::date ? Oddity::code : Oddity::annotated;
  const bool has_two_forms = texts_by_oddity[other_form] >= texts_of_a_form &&
                             9 * cells_by_oddity[other_form] >= reading.read_cells;
  return {{recurring.begin(), recurring.end()},
          are_codes || (is_lenient(column) &&
                        (has_two_forms || are_labels(column, numbers, grades.size())))};
}

}  // namespace vnet
