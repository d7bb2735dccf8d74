#include "vnet/data/table/list_text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "vnet/core/text.hpp"
#include "vnet/data/table/missing.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

constexpr std::string_view list_blanks = " \t\r\n";

std::string_view without_brackets(std::string_view text) {
  return is_bracketed(text) ? trim(text.substr(1, text.size() - 2)) : text;
}

// Removes the text up to the first of `separators`, and returns it.
std::string_view take_item(std::string_view& text, std::string_view separators) {
  const std::size_t end = std::min(text.find_first_of(separators), text.size());
  const std::string_view item = trim(text.substr(0, end));
  text = trim(text.substr(std::min(end + 1, text.size())));
  return item;
}

// The same for a text that starts with a quote. It gives nothing if that is never closed.
std::optional<std::string> take_quoted_item(std::string_view& text) {
  std::string item;
  std::size_t end = 1;
  for (; end < text.size() && text[end] != text.front(); ++end) {
    if (text[end] == '\\' && end + 1 < text.size()) ++end;
    item += text[end];
  }
  if (end >= text.size()) return std::nullopt;
  // Only JSON's own parser knows escapes such as \u00e9.
  if (item.size() + 1 < end) {
    const auto json = nlohmann::json::parse(text.substr(0, end + 1), nullptr, false);
    if (json.is_string()) item = json;
  }
  text = trim(text.substr(end + 1));
  if (text.starts_with(',')) text = trim(text.substr(1));
  return item;
}

bool is_gap_in_list(std::string_view item) { return is_default_missing(item) || item == "None"; }

}  // namespace

bool is_bracketed(std::string_view text) {
  return (text.starts_with('[') && text.ends_with(']')) ||
         (text.starts_with('{') && text.ends_with('}'));
}

std::optional<std::vector<double>> numbers_of_list(std::string_view text) {
  text = without_brackets(text);
  std::string_view separators = list_blanks;
  for (std::size_t i = list_separators.size(); i-- > 0;) {
    if (text.find(list_separators[i]) != std::string_view::npos)
      separators = list_separators.substr(i, 1);
  }
  std::vector<double> numbers;
  while (!text.empty()) {
    std::string_view item = take_item(text, separators);
    // Some writers quote every number, but a string of digits alone is a code.
    if (item.starts_with('"') && item.ends_with('"') &&
        item.find_first_of(".e") != std::string_view::npos)
      item = item.substr(1, item.size() - 2);
    const std::optional<double> number = plain_number(item);
    if (!number && !is_gap_in_list(item)) return std::nullopt;
    numbers.push_back(number.value_or(missing_value));
  }
  return numbers;
}

std::optional<std::vector<std::string>> items_of_list(std::string_view text, char separator) {
  const bool has_brackets = is_bracketed(text);
  if (has_brackets) separator = ',';
  std::vector<std::string> items;
  for (text = without_brackets(text); !text.empty();) {
    if (has_brackets && (text.starts_with('"') || text.starts_with('\''))) {
      const std::optional<std::string> item = take_quoted_item(text);
      if (!item || text.starts_with(':')) return std::nullopt;
      if (!trim(*item).empty()) items.emplace_back(trim(*item));
      continue;
    }
    if (has_brackets && (text.starts_with('[') || text.starts_with('{'))) return std::nullopt;
    const std::string_view item = take_item(text, {&separator, 1});
    if (!item.empty() && !(has_brackets && is_gap_in_list(item))) items.emplace_back(item);
  }
  return items;
}

std::string quoted_item(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

ListParser::ListParser(const List& list, bool case_sensitive)
    : list_(&list), case_sensitive_(case_sensitive) {
  for (std::size_t i = 0; i < list.tags.size(); ++i)
    tag_by_key_.emplace(category_key(list.tags[i], case_sensitive), i);
}

bool ListParser::read(std::string_view text, std::span<double> parts, Dictionary* unknown) const {
  if (list_->kind == ColumnKind::vector) {
    const std::optional<std::vector<double>> numbers = numbers_of_list(text);
    std::ranges::fill(parts, missing_value);
    if (!numbers || numbers->size() != parts.size()) return numbers && numbers->empty();
    std::ranges::copy(*numbers, parts.begin());
    return true;
  }
  const std::optional<std::vector<std::string>> items = items_of_list(text, list_->separator);
  std::ranges::fill(parts, 0);
  if (!items) return false;
  for (const std::string& item : *items) {
    const auto tag = tag_by_key_.find(category_key(item, case_sensitive_));
    if (tag != tag_by_key_.end()) {
      parts[tag->second] = 1;
    } else if (unknown != nullptr) {
      std::exchange(unknown, nullptr)->add(item);
    }
  }
  return true;
}

std::string ListParser::expectation() const {
  return "a list of " + (list_->kind == ColumnKind::tags ? "tags" : counted(list_->size, "number"));
}

}  // namespace vnet
