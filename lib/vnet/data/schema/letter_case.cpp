#include "vnet/data/schema/letter_case.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "vnet/core/math.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/schema/probe.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// A spelling of fewer rows is a slip of the hand, as far as anyone can tell.
constexpr std::size_t fewest_spelled_rows = 5;
constexpr std::size_t most_compared_rows = 30'000;

// The rows of each spelling of one text, and all such by their key with its case folded.
using Spellings = std::map<std::string, RowList>;
using SpellingsByKey = std::map<std::string, Spellings>;

// Gives a row's value, or NaN.
using RowSignal = std::function<double(std::uint32_t row)>;

// Finds the texts that have several common spellings.
SpellingsByKey varied_spellings(const Column& column) {
  if (column.feature_kind() != ColumnKind::category) return {};
  std::map<std::string, std::vector<std::size_t>> texts_by_key;
  column.for_each_present_text([&](std::size_t index, std::string_view text, std::size_t uses) {
    if (uses >= fewest_spelled_rows) texts_by_key[category_key(text, false)].push_back(index);
  });
  SpellingsByKey found;
  std::vector<RowList*> rows_by_text(column.cells.texts().size());
  for (const auto& [key, texts] : texts_by_key) {
    for (std::size_t i = 0; i < texts.size() && texts.size() > 1; ++i)
      rows_by_text[texts[i]] = &found[key][category_key(column.cells.texts()[texts[i]], true)];
  }
  for (std::uint32_t row = 0; row < column.cells.size() && !found.empty(); ++row) {
    if (RowList* const rows = rows_by_text[column.cells[row].index()]) rows->push_back(row);
  }
  std::erase_if(found, [](const auto& entry) { return entry.second.size() < 2; });
  return found;
}

// A style of writing is one of the first three. In `hId`, case is more likely part of a code.
enum class LetterStyle : std::uint8_t { lower, upper, title, inner_capital };

std::set<LetterStyle> styles_of(const Spellings& spellings) {
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_inner_capital = [&](char a, char b) { return is_letter(a) && is_capital(b); };
  std::set<LetterStyle> styles;
  for (const auto& [text, rows] : spellings) {
    if (std::ranges::none_of(text, is_capital)) {
      styles.insert(LetterStyle::lower);
    } else if (std::ranges::none_of(text, is_small)) {
      styles.insert(LetterStyle::upper);
    } else {
      styles.insert(std::ranges::adjacent_find(text, is_inner_capital) == text.end()
                        ? LetterStyle::title
                        : LetterStyle::inner_capital);
    }
  }
  return styles;
}

// Where several texts come in the same styles, the file has several sources. Their rows may well
// differ, and `Yes` is still `yes`. Two letters, such as `Bb`, may be a code, so it takes a word
// too.
void drop_styles_of_sources(SpellingsByKey& varied) {
  std::map<std::set<LetterStyle>, std::vector<std::string>> keys_by_styles;
  for (const auto& [key, spellings] : varied) keys_by_styles[styles_of(spellings)].push_back(key);
  for (const auto& [styles, keys] : keys_by_styles) {
    if (styles.contains(LetterStyle::inner_capital) || keys.size() < 2 ||
        std::ranges::none_of(keys, [](const std::string& key) { return key.size() > 2; }))
      continue;
    for (const std::string& key : keys) varied.erase(key);
  }
}

// Whether the spellings' means lie further apart than chance puts them in any of so many `tests`,
// and by at least `least_gap` standard deviations.
bool differ_in(const Spellings& spellings, const RowSignal& signal, double tests,
               double least_gap) {
  std::vector<std::vector<double>> parts;
  std::vector<double> all;
  for (const auto& [spelling, rows] : spellings) {
    std::vector<double> values;
    for (const std::uint32_t row : even_sample(rows, most_compared_rows)) {
      if (const double value = signal(row); !std::isnan(value)) values.push_back(value);
    }
    if (values.size() < fewest_spelled_rows) continue;
    all.insert(all.end(), values.begin(), values.end());
    parts.push_back(std::move(values));
  }
  if (parts.size() < 2) return false;
  const Scaling scaling = standard_scaling(all);
  std::vector<double> means;
  double chi_squared = 0;
  for (const std::vector<double>& values : parts) {
    means.push_back(scaling.apply(standard_scaling(values).center));
    chi_squared += static_cast<double>(values.size()) * means.back() * means.back();
  }
  // By the bound of Laurent and Massart, chance passes this in under one column of a hundred.
  const double surprise = math::log(100 * tests);
  const auto freedom = static_cast<double>(parts.size() - 1);
  return chi_squared > freedom + 2 * std::sqrt(freedom * surprise) + 2 * surprise &&
         std::ranges::max(means) - std::ranges::min(means) >= least_gap;
}

// The signals are made only for a column that has a text of several spellings, which few have.
std::vector<std::string> cased_keys(const Column& column, std::optional<bool> stated,
                                    double least_gap,
                                    const std::function<std::vector<RowSignal>()>& make_signals) {
  if (stated.has_value())
    return *stated ? std::vector{std::string(Notation::every_key)} : std::vector<std::string>();
  SpellingsByKey varied = varied_spellings(column);
  drop_styles_of_sources(varied);
  if (varied.empty()) return {};

  const std::vector<RowSignal> signals = make_signals();
  const auto tests = static_cast<double>(signals.size() * varied.size());
  const auto differs = [&](const SpellingsByKey::value_type& entry) {
    return std::ranges::any_of(signals, [&](const RowSignal& signal) {
      return differ_in(entry.second, signal, tests, least_gap);
    });
  };
  // Once case matters somewhere in a column, a capital within a word is no accident.
  const bool matters = std::ranges::any_of(varied, differs);
  std::vector<std::string> keys;
  for (const auto& entry : varied) {
    if (matters && (styles_of(entry.second).contains(LetterStyle::inner_capital) || differs(entry)))
      keys.push_back(entry.first);
  }
  return keys;
}

// A number is a signal, and so is each common category. A date would only tell when a style
// changed.
std::vector<RowSignal> feature_signals(const Table& table) {
  constexpr std::size_t most_common = 20;  // Each of these has at least a twentieth of the rows.
  std::vector<RowSignal> signals;
  for (const Column* column : table.with_role(Role::feature)) {
    if (column->kind == ColumnKind::number)
      signals.emplace_back([column](std::uint32_t row) { return column->value(row); });
    if (!column->holds_texts()) continue;
    // A column's own style, which may change along with the target's, must not count.
    std::set<std::string> common;
    column->for_each_present_text([&](std::size_t, std::string_view text, std::size_t uses) {
      if (most_common * uses >= table.rows) common.insert(category_key(text, false));
    });
    for (const std::string& key : common) {
      signals.emplace_back([column, key](std::uint32_t row) {
        return category_key(column->text(row), false) == key ? 1 : 0;
      });
    }
  }
  return signals;
}

}  // namespace

std::vector<std::string> cased_labels(const Column& target, const Table& table,
                                      std::optional<bool> stated) {
  // Classes that the features hardly tell apart are more likely one, however many rows they have.
  constexpr double least_gap = 0.5;
  return cased_keys(target, stated, least_gap, [&] { return feature_signals(table); });
}

std::vector<std::string> cased_categories(const Column& feature, const Table& table,
                                          const Truth& truth, std::optional<Task> task,
                                          std::optional<bool> stated) {
  return cased_keys(feature, stated, 0, [&] {
    const Probe probe = make_probe(table, truth, all_rows(table.rows), task);
    std::vector<RowSignal> signals;
    for (const std::vector<double>& signal : probe.signals) {
      std::vector<double> by_row(table.rows, missing_value);
      for (std::size_t i = 0; i < signal.size(); ++i) by_row[probe.rows[i]] = signal[i];
      signals.emplace_back([values = std::move(by_row)](std::uint32_t row) { return values[row]; });
    }
    return signals;
  });
}

}  // namespace vnet
