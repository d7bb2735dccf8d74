#include "vnet/table/categories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace vnet {

std::vector<Category> count_categories(const Column& column, const RowList& rows,
                                       bool case_sensitive) {
  const Dictionary& texts = column.cells.texts();
  std::vector<std::size_t> uses(texts.size());
  for (const std::uint32_t row : rows) ++uses[column.cells[row].index()];

  std::map<std::string, std::map<std::string_view, std::size_t>> spellings_by_key;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (uses[i] == 0) continue;
    const std::string_view text = std::isnan(column.text_values[i]) ? "" : texts[i];
    spellings_by_key[category_key(text, case_sensitive)][text] += uses[i];
  }

  std::vector<Category> categories;
  for (const auto& [key, spellings] : spellings_by_key) {
    const auto most_used =
        std::ranges::max_element(spellings, {}, [](const auto& entry) { return entry.second; });
    Category& category = categories.emplace_back();
    category.spelling = category_spelling(most_used->first);
    for (const auto& [spelling, count] : spellings) {
      category.rows += count;
      if (spellings.size() > 1 && spelling != category.spelling) category.other_spelling = spelling;
    }
  }
  return categories;
}

std::set<double> distinct_numbers(const Column& column, std::size_t most) {
  std::set<double> values;
  for (std::size_t row = 0; row < column.cells.size() && values.size() <= most; ++row) {
    if (!column.is_missing(row)) values.insert(column.value(row));
  }
  return values;
}

void note_spellings(const std::string& column, const std::vector<Category>& categories,
                    Notes& notes) {
  std::set<std::string_view> spellings;
  for (const Category& category : categories) spellings.insert(category.spelling);
  const auto stopped = std::ranges::find_if(spellings, [&](std::string_view text) {
    return text.size() > 1 && text.ends_with('.') &&
           spellings.contains(text.substr(0, text.size() - 1));
  });
  if (stopped != spellings.end()) {
    notes.warn(fmt::format(
        "in column {}, {} and {} differ only by a full stop, and are two values; if they are one, "
        "spell them alike",
        quote(column), quote(stopped->substr(0, stopped->size() - 1)), quote(*stopped)));
  }

  const auto merged =
      std::ranges::find_if(categories, [](const Category& c) { return !c.other_spelling.empty(); });
  if (merged == categories.end()) return;
  notes.notice(
      fmt::format("in column {}, spellings such as {} and {} are one value; "
                  "data.case_sensitive keeps letter cases apart",
                  quote(column), quote(merged->spelling), quote(merged->other_spelling)));
}

}  // namespace vnet
