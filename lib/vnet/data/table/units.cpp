#include "vnet/data/table/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vnet/core/text.hpp"
#include "vnet/data/table/dictionary.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

struct Quantity {
  std::string number;
  std::string unit;
};

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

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

// "1 year" and "2 years" have one unit.
std::string singular(std::string_view word) {
  return std::string(word.size() > 3 && word.ends_with('s') ? word.substr(0, word.size() - 1)
                                                            : word);
}

std::optional<Quantity> split_quantity(std::string_view text) {
  constexpr std::size_t longest_unit = 16;
  const std::size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos) return std::nullopt;
  const std::size_t after =
      std::min(text.find_first_not_of("0123456789.,' \u00a0", first), text.size());
  const std::size_t last = text.find_last_of("0123456789", after - 1) + 1;

  // A sign or a bracket may stand on either side of a word in front.
  std::string_view front = text.substr(0, first);
  front.remove_prefix(std::min(front.find_first_not_of("(-+ "), front.size()));
  front = trim(front.substr(0, front.find_last_not_of("(-+ ") + 1));
  const std::string_view back = trim(text.substr(last, text.find_last_not_of(')') + 1 - last));
  const bool is_in_front = is_currency(front);
  const std::string_view word = is_in_front ? front : back;
  if (word.empty() || word.size() > longest_unit ||
      !(is_letter(word.front()) || (word.front() & 0x80) != 0))
    return std::nullopt;

  const auto at = static_cast<std::size_t>(word.begin() - text.begin());
  std::string number(
      trim(std::string(text.substr(0, at)).append(trim(text.substr(at + word.size())))));
  if (!read_number(number) || is_zero_padded(number) || read_number(text)) return std::nullopt;
  return Quantity{std::move(number), singular(word)};
}

}  // namespace

std::optional<std::string> common_unit(const Column& column) {
  const Dictionary& texts = column.cells.texts();
  std::optional<std::string> unit;
  std::vector<std::string_view> others;
  for (std::size_t i = 0; i < texts.size() && others.size() <= 1; ++i) {
    if (std::isnan(column.text_values[i])) continue;
    if (const std::optional<Quantity> quantity = split_quantity(texts[i])) {
      if (unit.value_or(quantity->unit) != quantity->unit) return std::nullopt;
      unit = quantity->unit;
    } else if (!read_number(texts[i])) {
      others.push_back(texts[i]);
    }
  }
  if (!unit ||
      std::ranges::any_of(others, [&](std::string_view text) { return singular(text) != *unit; }))
    return std::nullopt;
  // A few values, such as "3 stars", serve as well as categories, and may be labels.
  const std::size_t most_categories = column.role == Role::target ? 20 : 10;
  const std::size_t with_unit =
      column.cells.size() - column.count_missing() - column.cells.count_numbers();
  const bool is_measure =
      texts.size() > most_categories && with_unit > column.cells.count_numbers();
  return is_currency(*unit) || is_measure ? unit : std::nullopt;
}

std::string without_unit(std::string_view text, std::string_view unit) {
  if (!unit.empty() && singular(text) == unit) return "";
  const std::optional<Quantity> quantity = split_quantity(text);
  return quantity && (quantity->unit == unit || (unit.empty() && is_currency(quantity->unit)))
             ? quantity->number
             : std::string(text);
}

}  // namespace vnet
