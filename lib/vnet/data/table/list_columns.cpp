#include "vnet/data/table/list_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/list_text.hpp"
#include "vnet/data/table/missing.hpp"

namespace vnet {
namespace {

using CellTexts = std::vector<std::string_view>;

// Different texts from all over the column, without its gaps.
CellTexts sample_of_texts(const Column& column, std::size_t most) {
  const Dictionary& texts = column.cells.texts();
  CellTexts sample;
  for (const std::uint32_t i : even_sample(all_rows(texts.size()), most)) {
    if (column.is_present_text(i) && !is_default_missing(texts[i]) && texts[i] != "[]")
      sample.push_back(texts[i]);
  }
  return sample;
}

bool is_nearly_all(std::size_t count, std::size_t all) { return all > 0 && 10 * count >= 9 * all; }

// The most common length among the lists of numbers, and how many have it.
std::pair<std::size_t, std::size_t> usual_length(const CellTexts& texts,
                                                 std::size_t least_if_bare) {
  std::map<std::size_t, std::size_t> counts{{0, 0}};
  for (const std::string_view text : texts) {
    const std::optional<std::vector<double>> numbers = numbers_of_list(text);
    if (numbers && numbers->size() >= (is_bracketed(text) ? 1 : least_if_bare))
      ++counts[numbers->size()];
  }
  return *std::ranges::max_element(counts, {}, &decltype(counts)::value_type::second);
}

constexpr std::size_t texts_to_tell_a_vector = 200;
constexpr std::size_t texts_to_tell_tags = 2'000;

// Of equally common ones it is the first, since a comma may well stand within a tag.
char usual_separator(const CellTexts& texts) {
  return std::ranges::max(list_separators, {}, [&](char separator) {
    return std::ranges::count_if(texts, [separator](std::string_view text) {
      return !is_bracketed(text) && text.find(separator) != std::string_view::npos;
    });
  });
}

// How the items of some different texts recur.
struct ItemCounts {
  std::size_t all = 0;
  std::size_t recurring = 0;
  std::size_t roaming = 0;  // These are first in some texts, and later in others.
  std::map<std::size_t, std::size_t> texts_by_length;

  ItemCounts(const CellTexts& texts, char separator) {
    std::map<std::string, std::pair<std::size_t, std::size_t>> uses;
    for (const std::string_view text : texts) {
      const auto items = items_of_list(text, separator).value_or(std::vector<std::string>());
      ++texts_by_length[items.size()];
      for (const std::string& item : items)
        ++(&item == items.data() ? uses[item].first : uses[item].second);
    }
    for (const auto& [item, count] : uses) {
      const auto [first, later] = count;
      all += first + later;
      recurring += first + later > 1 ? first + later : 0;
      roaming += first > 0 && later > 0 ? first + later : 0;
    }
  }
};

// The most common tags. One that only one row has would teach that row's target by heart.
std::vector<std::string> common_tags(const Column& column, char separator, bool case_sensitive) {
  constexpr std::size_t most_tags = 256;
  struct Tag {
    std::string spelling;
    std::size_t rows = 0;
  };
  std::map<std::string, Tag> by_key;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
    std::set<std::string> seen;
    for (const auto& item : items_of_list(text, separator).value_or(std::vector<std::string>())) {
      const auto [key, is_new] = seen.insert(category_key(item, case_sensitive));
      if (is_new) by_key.try_emplace(*key, Tag{category_spelling(item)}).first->second.rows += uses;
    }
  });
  std::vector<Tag> tags;
  for (const auto& [key, tag] : by_key) {
    if (tag.rows > 1) tags.push_back(tag);
  }
  std::ranges::stable_sort(tags, std::greater{}, &Tag::rows);
  std::vector<std::string> spellings;
  for (const Tag& tag : std::span(tags).first(std::min(tags.size(), most_tags)))
    spellings.push_back(tag.spelling);
  return spellings;
}

List with_parts(List list, const Table& table, const Column& column, bool case_sensitive) {
  if (list.kind == ColumnKind::vector) {
    list.size = usual_length(sample_of_texts(column, texts_to_tell_a_vector), 1).first;
  } else {
    list.separator = usual_separator(sample_of_texts(column, texts_to_tell_tags));
    list.tags = common_tags(column, list.separator, case_sensitive);
    list.size = list.tags.size();
  }
  if (list.size > 0 && list.size <= limits::columns) return list;
  throw Error(Failure::file,
              fmt::format("{}: column {} has no {}", table.source, quote(column.name),
                          list.kind == ColumnKind::tags
                              ? "tag that two rows share"
                              : "lists of 1 to " + counted(limits::columns, "number")),
              "give it another kind in data.columns, or put it in data.ignore");
}

std::vector<Column> parts_of_list(const Table& table, const Column& column, const Typing& typing,
                                  BadCellCounts& bad_cells) {
  std::shared_ptr<const List> list = column.part.list;
  if (list->size == 0)
    list = std::make_shared<List>(with_parts(*list, table, column, typing.rules.case_sensitive));
  constexpr std::size_t bytes_for_a_part = 16;  // It is held as a cell, a double and an input.
  require_room_for_rows(static_cast<double>(table.rows * list->size * bytes_for_a_part),
                        table.source);
  std::vector<Column> parts;
  for (std::size_t i = 0; i < list->size; ++i) {
    parts.push_back(
        {.name = list->name + '_' + (list->tags.empty() ? std::to_string(i + 1) : list->tags[i]),
         .position = column.position,
         .kind = ColumnKind::number,
         .types = {.numbers = true},
         .part = {list, i}});
    parts.back().cells.reserve(table.rows);
  }
  const ListParser parser(*list, typing.rules.case_sensitive);
  std::vector<double> values(list->size);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (!parser.read(column.text(row), values, &parts.front().unknown_tags)) {
      if (typing.bad_cells != BadCells::missing)
        throw Error(Failure::file,
                    fmt::format("{}: {} is not {}", table.place_of(row, column),
                                quote(column.text(row)), parser.expectation()),
                    "write it as the others are, or leave the cell empty");
      ++bad_cells[column.name];
    }
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i].cells.push(values[i]);
  }
  for (Column& part : parts) part.text_values.assign(part.cells.texts().size(), missing_value);
  return parts;
}

}  // namespace

bool holds_vectors(const Column& column) {
  // Dates, telephone numbers and amounts with separators have fewer groups of digits.
  constexpr std::size_t least_if_bare = 8;
  const CellTexts texts = sample_of_texts(column, texts_to_tell_a_vector);
  return is_nearly_all(usual_length(texts, least_if_bare).second, texts.size()) &&
         column.cells.count_numbers() == 0;
}

bool holds_listed_tags(const Column& column) {
  const CellTexts texts = sample_of_texts(column, texts_to_tell_tags);
  if (!is_nearly_all(std::ranges::count_if(texts, is_bracketed), texts.size())) return false;
  const ItemCounts items(texts, ',');
  return 2 * items.recurring > items.all && !items.texts_by_length.contains(0);
}

bool holds_separated_tags(const Column& column) {
  // So few combinations are learned as well as categories.
  constexpr std::size_t most_categories = 20;
  const CellTexts texts = sample_of_texts(column, texts_to_tell_tags);
  if (texts.size() <= most_categories) return false;
  const ItemCounts items(texts, usual_separator(texts));
  const bool vary_in_length = std::ranges::none_of(items.texts_by_length, [&](const auto& length) {
    return is_nearly_all(length.second, texts.size());
  });
  return vary_in_length && 3 * items.roaming > 2 * items.all;
}

void spread_lists(Table& table, const Typing& typing, BadCellCounts& bad_cells) {
  const auto holds_lists = [](const Column& one) { return one.part && one.holds_texts(); };
  if (std::ranges::none_of(table.columns, holds_lists)) return;
  for (Column& column : std::exchange(table.columns, {})) {
    if (holds_lists(column)) {
      std::ranges::move(parts_of_list(table, column, typing, bad_cells),
                        std::back_inserter(table.columns));
    } else {
      table.columns.push_back(std::move(column));
    }
  }
}

}  // namespace vnet
