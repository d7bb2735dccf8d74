#include "vnet/data/table/categories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {

namespace {

std::optional<double> value_of_code(std::string_view text) {
  const std::optional<double> number = plain_number(narrowed(text));
  return number ? number : truth_value(text);
}

}  // namespace

std::optional<double> truth_value(std::string_view text) {
  const std::string word = ascii_lower(text.substr(0, 6));
  return word == "true" || word == "false" ? std::optional<double>(word == "true") : std::nullopt;
}

CategoryKeys::CategoryKeys(const Notation& notation, bool case_sensitive)
    : cased_(notation.cased),
      case_sensitive_(case_sensitive || std::ranges::count(cased_, Notation::every_key) > 0) {}

std::string CategoryKeys::of(std::string_view text) const {
  std::string key = category_key(text, case_sensitive_);
  return std::ranges::binary_search(cased_, key) ? category_key(text, true) : key;
}

void CategoryIndex::add(std::string_view text, int index) {
  by_key_.emplace(keys_.of(text), index);
  if (is_long_integer(text)) return;
  if (const std::optional<double> value = value_of_code(text)) {
    int& known = by_value_.emplace(*value, index).first->second;
    if (known != index) known = -1;
  }
}

int CategoryIndex::of(std::string_view text) const {
  if (const auto found = by_key_.find(keys_.of(text)); found != by_key_.end()) return found->second;
  const std::optional<double> value = value_of_code(text);
  const auto found = value ? by_value_.find(*value) : by_value_.end();
  return found == by_value_.end() ? -1 : found->second;
}

std::vector<Category> count_categories(const Column& column, const RowList& rows,
                                       bool case_sensitive) {
  const Dictionary& texts = column.cells.texts();
  std::vector<std::size_t> uses(texts.size());
  for (const std::uint32_t row : rows) ++uses[column.cells[row].index()];

  const CategoryKeys keys(column.notation, case_sensitive);
  std::map<std::string, std::map<std::string_view, std::size_t>> spellings_by_key;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (uses[i] == 0) continue;
    const std::string_view text = std::isnan(column.text_values[i]) ? "" : texts[i];
    spellings_by_key[keys.of(text)][text] += uses[i];
  }

  std::vector<Category> categories;
  for (const auto& [key, spellings] : spellings_by_key) {
    const auto most_used =
        std::ranges::max_element(spellings, {}, [](const auto& entry) { return entry.second; });
    Category& category = categories.emplace_back();
    category.spelling = category_spelling(most_used->first);
    for (const auto& [spelling, count] : spellings) {
      category.rows += count;
      if (spellings.size() > 1 && spelling != category.spelling)
        category.other_spellings.emplace_back(spelling);
    }
  }
  return categories;
}

std::set<double> distinct_numbers(const Column& column, std::size_t most) {
  std::set<double> values;
  // Most cells repeat an earlier one, and this spares them the search in the set.
  constexpr std::size_t slots = 251;
  std::array<std::optional<std::uint32_t>, slots> met{};
  for (std::size_t row = 0; row < column.cells.size() && values.size() <= most; ++row) {
    const std::uint32_t bits = column.cells[row].bits();
    if (std::exchange(met[bits % slots], bits) != bits && !column.is_missing(row))
      values.insert(column.value(row));
  }
  return values;
}

std::optional<std::string> find_stopped_pair(const std::vector<Category>& categories) {
  std::set<std::string_view> spellings;
  for (const Category& category : categories) spellings.insert(category.spelling);
  for (const std::string_view text : spellings) {
    const std::string_view start = text.substr(0, text.size() - 1);
    if (text.size() > 1 && text.ends_with('.') && spellings.contains(start))
      return quote_both(start, text);
  }
  return std::nullopt;
}

void note_spellings(const Column& column, const std::vector<Category>& categories, Notes& notes) {
  if (const std::optional<std::string> stopped = find_stopped_pair(categories)) {
    notes.notice({Topic::reading, column.name},
                 fmt::format("in column {}, {} differ only by a full stop, and are two values",
                             quote(column.name), *stopped));
  }

  std::vector<std::string> apart;
  for (const Category& category : categories) {
    const std::vector<std::string>& cased = column.notation.cased;
    if (!cased.empty() && category_key(category.spelling, false) == cased.front())
      apart.push_back(category.spelling);
  }
  if (apart.size() > 1)
    notes.notice({Topic::reading, column.name},
                 fmt::format("in column {}, spellings such as {} are separate values, since their "
                             "rows differ; its case_sensitive in data.columns overrules this",
                             quote(column.name), quote_both(apart[0], apart[1])));

  const auto merged = std::ranges::find_if(
      categories, [](const Category& c) { return !c.other_spellings.empty(); });
  if (merged == categories.end()) return;
  notes.notice(
      {Topic::reading, column.name},
      fmt::format("in column {}, spellings such as {} are one value; data.case_sensitive keeps "
                  "letter cases apart",
                  quote(column.name),
                  quote_both(merged->spelling, merged->other_spellings.back())));
}

}  // namespace vnet
