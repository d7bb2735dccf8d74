#include "vnet/data/table/amounts.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/units.hpp"

namespace vnet {
namespace {

struct BoundWord {
  std::string_view word;
  const char* bound;
};

constexpr std::array<BoundWord, 15> leading_bounds{{{"<=", "<"},
                                                    {">=", ">"},
                                                    {"<", "<"},
                                                    {">", ">"},
                                                    {"≤", "<"},
                                                    {"≥", ">"},
                                                    {"less than", "<"},
                                                    {"below", "<"},
                                                    {"under", "<"},
                                                    {"up to", "<"},
                                                    {"more than", ">"},
                                                    {"greater than", ">"},
                                                    {"above", ">"},
                                                    {"over", ">"},
                                                    {"at least", ">"}}};
constexpr std::array<BoundWord, 7> trailing_bounds{{{"+", ">"},
                                                    {"plus", ">"},
                                                    {"or more", ">"},
                                                    {"and over", ">"},
                                                    {"and above", ">"},
                                                    {"or less", "<"},
                                                    {"and under", "<"}}};

// The text without what makes it a bound, and that bound.
std::pair<std::string, std::string> split_bound(std::string_view text) {
  const std::string lower = ascii_lower(text);
  for (const auto& [word, bound] : leading_bounds) {
    if (lower.starts_with(word)) return {std::string(trim(text.substr(word.size()))), bound};
  }
  for (const auto& [word, bound] : trailing_bounds) {
    if (lower.ends_with(word))
      return {std::string(trim(text.substr(0, text.size() - word.size()))), bound};
  }
  // 10+ years
  const std::size_t plus = text.find("+ ");
  if (plus != std::string_view::npos && plus > 0 && is_digit(text[plus - 1]))
    return {std::string(text).erase(plus, 1), ">"};
  return {std::string(text), ""};
}

// Takes the word off a number.
std::string split_unit(std::string& text) {
  constexpr std::size_t longest_unit = 16;
  const std::string_view all = text;
  const std::size_t first = all.find_first_of("0123456789");
  const std::size_t after =
      std::min(all.find_first_not_of("0123456789.,' \u00a0", first), all.size());
  const std::size_t last = all.find_last_of("0123456789", after - 1) + 1;

  // A sign or a bracket may stand on either side of a word in front.
  std::string_view front = all.substr(0, first);
  front.remove_prefix(std::min(front.find_first_not_of("(-+ "), front.size()));
  front = trim(front.substr(0, front.find_last_not_of("(-+ ") + 1));
  const std::string_view back = trim(all.substr(last, all.find_last_not_of(')') + 1 - last));
  const std::string_view word = !front.empty() && is_currency(front) ? front : back;
  if (word.empty() || word.size() > longest_unit ||
      !(is_letter(word.front()) || (word.front() & 0x80) != 0))
    return "";

  std::string unit = singular(word);
  const auto at = static_cast<std::size_t>(word.begin() - all.begin());
  text =
      std::string(trim(std::string(all.substr(0, at)).append(trim(all.substr(at + word.size())))));
  return unit;
}

std::optional<Amount> bare_amount(std::string_view text) {
  const std::optional<WrittenNumber> number = read_number(text);
  if (!number) return std::nullopt;
  return Amount{number->with_decimal_point, number->with_decimal_comma, std::string(number->unit)};
}

std::string_view take_while(std::string_view& text, bool (*fits)(char)) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, fits));
  text = trim(text.substr(run.size()));
  return run;
}

// m:ss or h:mm:ss, with any fraction.
std::optional<double> stopwatch_seconds(std::string text) {
  std::ranges::replace(text, ',', '.');
  if (std::ranges::count(text, ':') > 2 || text.find_first_not_of("0123456789:.") < text.size() ||
      text.find('.') < text.rfind(':'))
    return std::nullopt;
  std::optional<double> seconds = plain_number(text.substr(0, text.find(':')));
  for (std::size_t at = text.find(':'); seconds && at < text.size(); at = text.find(':', at + 1)) {
    const std::string part = text.substr(at + 1, text.find(':', at + 1) - at - 1);
    const std::optional<double> value = plain_number(part);
    if (!value || *value >= 60 || std::min(part.find('.'), part.size()) != 2) return std::nullopt;
    seconds = *seconds * 60 + *value;
  }
  return seconds;
}

}  // namespace

std::optional<Amount> read_amount(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (std::optional<Amount> amount = bare_amount(text)) return amount;
  if (text.size() > longest || std::ranges::none_of(text, is_digit)) return std::nullopt;
  // The same amount may follow in another unit, as in "180 cm (71 in)".
  if (const std::size_t bracket = text.find('(', 1); bracket < text.size() && text.ends_with(')')) {
    const auto first = read_amount(trim(text.substr(0, bracket)));
    const auto second = read_amount(text.substr(bracket + 1, text.size() - bracket - 2));
    if (first && second && first->unit != second->unit && unit_factor(first->unit, second->unit))
      return first;
  }
  auto [number, bound] = split_bound(text);
  std::optional<Amount> amount = bound.empty() ? std::nullopt : bare_amount(number);
  if (!amount) {
    std::string unit = split_unit(number);
    if (unit.empty() || is_zero_padded(number)) return std::nullopt;
    amount = bare_amount(number);
    if (!amount) return std::nullopt;
    amount->unit = std::move(unit);
  }
  amount->bound = std::move(bound);
  return amount;
}

std::optional<double> read_duration(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  if (sign < 0) text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  double seconds = 0;
  while (!text.empty()) {
    // As in "-1 days +23:00:00", where the sign is that of the days alone.
    const bool is_added = text.starts_with('+');
    if (is_added) text.remove_prefix(1);
    if (text.find(':') < text.find(' ')) {
      const std::optional<double> rest = stopwatch_seconds(std::string(text));
      if (!rest) return std::nullopt;
      return sign * seconds + (is_added ? *rest : sign * *rest);
    }
    const auto count =
        plain_number(take_while(text, [](char c) { return is_digit(c) || c == '.'; }));
    const auto length = unit_factor(singular(take_while(text, is_letter)), "s");
    if (!count || !length) return std::nullopt;
    seconds += *count * *length;
    if (text.starts_with(',')) text = trim(text.substr(1));
  }
  return sign * seconds;
}

}  // namespace vnet
