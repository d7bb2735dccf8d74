#include "vnet/use/evaluate/segments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>

#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/features/fit_features.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/cells.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/type_inference.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {
namespace {

// A column's segments, and the one that each row of the file is in.
struct Grouping {
  std::vector<std::string> labels{};
  std::vector<std::uint16_t> of_row{};
};

constexpr const char* gap_label = "(missing)";

// A column that is partly numbers is still good for grouping, as text.
Column typed(const Table& cells, const Column& column, const DataSpec& data) {
  Table table{
      .source = cells.source, .rows = cells.rows, .lines = cells.lines, .columns = {column}};
  table.columns.front().role = Role::feature;
  Table as_text = table;
  Notes unheard;
  try {
    type_columns(table, {.rules = data.cells, .decimal = data.dialect.decimal}, unheard);
  } catch (const Error&) {
    as_text.columns.front().kind = ColumnKind::category;
    type_columns(as_text, {.rules = data.cells}, unheard);
    table = std::move(as_text);
  }
  return std::move(table.columns.front());
}

Grouping by_category(const Column& column, const RowList& rows, bool case_sensitive) {
  constexpr std::size_t most_segments = 100;
  std::vector<Category> categories = count_categories(column, rows, case_sensitive);
  if (categories.size() > most_revealed_categories)
    std::erase_if(categories, [](const Category& category) { return category.rows == 1; });
  std::ranges::stable_sort(categories, std::greater{}, &Category::rows);
  categories.resize(std::min(categories.size(), most_segments));
  Grouping grouping;
  const CategoryKeys keys(column.notation, case_sensitive);
  std::map<std::string, std::size_t> by_key;
  for (const Category& category : categories) {
    by_key.emplace(keys.of(category.spelling), grouping.labels.size());
    grouping.labels.push_back(category.spelling.empty() ? gap_label : category.spelling);
  }
  grouping.labels.emplace_back("(others)");

  std::vector<std::uint16_t> by_text;
  for (std::size_t i = 0; i < column.cells.texts().size(); ++i) {
    const auto found =
        by_key.find(keys.of(std::isnan(column.text_values[i]) ? "" : column.cells.texts()[i]));
    by_text.push_back(
        static_cast<std::uint16_t>(found == by_key.end() ? categories.size() : found->second));
  }
  for (const Cell cell : column.cells.all()) grouping.of_row.push_back(by_text[cell.index()]);
  return grouping;
}

// Fifths of the rows, or each value by itself if there are few.
Grouping by_range(const Column& column, const RowList& rows) {
  constexpr std::size_t quantiles = 5;
  constexpr std::size_t most_single_values = 12;
  std::vector<double> values;
  for (const std::uint32_t row : rows) {
    if (!column.is_missing(row)) values.push_back(column.value(row));
  }
  std::ranges::sort(values);
  std::vector<double> ends;  // the highest value of each segment
  std::ranges::unique_copy(values, std::back_inserter(ends));
  if (ends.size() > most_single_values) {
    ends.clear();
    for (std::size_t i = 1; i <= quantiles; ++i)
      ends.push_back(values[i * values.size() / quantiles - 1]);
    ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  }

  Grouping grouping;
  const auto text = [&](double value) {
    return column.kind == ColumnKind::date ? date_text(value) : number_text(value);
  };
  auto first = values.begin();
  for (const double end : ends) {
    grouping.labels.push_back(*first == end ? text(end)
                                            : fmt::format("{} to {}", text(*first), text(end)));
    first = std::ranges::upper_bound(values, end);
  }
  grouping.labels.emplace_back(gap_label);
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    const auto segment =
        column.is_missing(row) ? ends.end() : std::ranges::lower_bound(ends, column.value(row));
    grouping.of_row.push_back(static_cast<std::uint16_t>(segment - ends.begin()));
  }
  return grouping;
}

}  // namespace

void Segments::collect(const Table& table) {
  if (names_.empty()) return;
  const std::vector<const Column*> columns = table.with_role(Role::segment);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (cells_.columns.size() == i) cells_.columns.push_back({.name = columns[i]->name});
    cells_.columns[i].adopt_types(*columns[i]);
    cells_.columns[i].cells.append(columns[i]->cells);
  }
  cells_.rows += table.rows;
  cells_.lines.resize(cells_.rows);
}

std::vector<Segment> Segments::score(Runner& runner, const Rows& rows, double threshold) const {
  if (names_.empty()) return {};
  RowList numbers;
  rows.for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows) numbers.push_back(chunk.data->facts[row].number);
  });
  const ModelData& model = runner.model();
  std::vector<Segment> segments;
  for (const Column& raw : cells_.columns) {
    Column column = typed(cells_, raw, data_);
    const auto take_letter_case = [&](const auto& known) {
      for (const auto& own : known) {
        if (own.name == column.name) column.notation.cased = own.notation.cased;
      }
    };
    take_letter_case(model.preprocessing.features);
    take_letter_case(model.targets().columns);
    const Grouping grouping = column.holds_texts()
                                  ? by_category(column, numbers, data_.cells.case_sensitive)
                                  : by_range(column, numbers);
    std::vector<Evaluation> evaluations(grouping.labels.size(),
                                        {model.targets(), threshold, model.reference()});
    runner.scorer().score(rows, [&](const ScoredRow& row) {
      evaluations[grouping.of_row[row.facts.number]].add(row);
    });
    for (std::size_t i = 0; i < evaluations.size(); ++i) {
      if (evaluations[i].rows() > 0)
        segments.push_back({column.name, grouping.labels[i], evaluations[i].rows(),
                            scores_of(evaluations[i], metrics_for(model.targets()))});
    }
  }
  return segments;
}

}  // namespace vnet
