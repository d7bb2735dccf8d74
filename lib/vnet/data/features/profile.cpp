#include "vnet/data/features/profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "vnet/core/parallel.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/dictionary.hpp"

namespace vnet {
namespace {

// More rows than this move no decile that matters.
constexpr std::size_t most_sorted = 5'000;

// Free text is known by its length.
double measure_of(const Column& column, std::size_t row) {
  return column.is_free_text && !column.is_missing(row)
             ? static_cast<double>(column.text(row).size())
             : column.value(row);
}

bool holds_categories(const Column& column) {
  return kind_traits(column.feature_kind()).is_categorical;
}

Histogram profile_categories(const Column& column, const RowList& rows, bool case_sensitive) {
  constexpr std::size_t most_common = 20;  // so each has at least a twentieth of the rows
  const std::vector<Category> categories = count_categories(column, rows, case_sensitive);
  const CategoryKeys keys(column.notation, case_sensitive);
  std::vector<std::string> common;
  for (const Category& category : categories) {
    if (category.rows > 1 && !category.spelling.empty() &&
        most_common * category.rows >= rows.size())
      common.push_back(keys.of(category.spelling));
  }
  Histogram histogram = Histogram::for_categories(std::move(common));
  for (const Category& category : categories) {
    histogram.add_category(keys.of(category.spelling), static_cast<double>(category.rows));
    // Good and Turing: without such a row, a model would not list its category.
    if (category.rows <= 2) histogram.novel += static_cast<double>(category.rows);
  }
  return histogram;
}

Histogram profile_numbers(const Column& column, const RowList& sorted, const RowList& counted) {
  std::vector<double> values;
  values.reserve(sorted.size());
  for (const std::uint32_t row : sorted) values.push_back(measure_of(column, row));
  Histogram histogram = Histogram::for_numbers(std::move(values));
  for (const std::uint32_t row : counted) histogram.add_number(measure_of(column, row));
  return histogram;
}

void count_bytes(const Pixels& pixels, const RowList& rows, Histogram& histogram) {
  std::array<double, 256> counts{};
  for (const std::uint32_t row : rows) {
    for (const std::uint8_t byte : std::span(&pixels(row, 0), pixels.shape(1))) ++counts[byte];
  }
  for (std::size_t byte = 0; byte < counts.size(); ++byte)
    histogram.add_number(static_cast<double>(byte), counts[byte]);
}

}  // namespace

std::vector<Histogram> profile_columns(const Table& table, const RowList& rows, bool case_sensitive,
                                       std::size_t threads) {
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  std::vector<Histogram> histograms(columns.size());
  // Fewer rows of a wide table, or its profile would cost more than its reading.
  const std::size_t sample =
      std::clamp<std::size_t>(1'000'000 / (columns.size() + 1), most_sorted / 4, most_sorted);
  const RowList sorted = even_sample(rows, sample);
  const RowList counted = even_sample(rows, 4 * sample);
  parallel_for(threads_for_cells(threads, rows.size() * columns.size()), columns.size(),
               [&](std::size_t i, std::size_t) {
                 histograms[i] = holds_categories(*columns[i])
                                     ? profile_categories(*columns[i], rows, case_sensitive)
                                     : profile_numbers(*columns[i], sorted, counted);
               });
  return histograms;
}

Histogram profile_pixels(const Pixels& pixels, const RowList& rows) {
  Histogram histogram = Histogram::with_edges({0, 1, 16, 32, 64, 96, 128, 160, 192, 224, 255, 256});
  count_bytes(pixels, even_sample(rows, most_sorted), histogram);
  return histogram;
}

std::vector<std::vector<double>> make_background(const Table& table, const RowList& rows,
                                                 const Encoder& encoder) {
  constexpr std::size_t count = 16;
  const RowList sample = even_sample(rows, 32 * count);
  const std::size_t features = encoder.preprocessing().features.size();
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  std::vector background(count, std::vector<double>(features));
  Random random(0);
  RowList order = all_rows(count);
  for (std::size_t i = 0; i < features; ++i) {
    std::vector<double> values;
    if (table.pixels) {
      for (const std::uint32_t row : sample) values.push_back((*table.pixels)(row, i));
    } else {
      values = encoder.values_of(i, *columns[i], sample);
    }
    std::sort(values.begin(), std::ranges::partition(values, [](double value) {
                                return !std::isnan(value);
                              }).begin());
    random.shuffle(order);
    for (std::size_t row = 0; row < count; ++row)
      background[order[row]][i] = values[(2 * row + 1) * values.size() / (2 * count)] + 0.0;
  }
  return background;
}

void count_rows(const Table& table, bool case_sensitive, std::span<Histogram> histograms) {
  if (table.pixels) {
    const RowList rows = all_rows(table.rows);
    if (histograms.size() == 1) return count_bytes(*table.pixels, rows, histograms.front());
    for (const std::uint32_t row : rows) {
      for (std::size_t i = 0; i < histograms.size(); ++i)
        histograms[i].add_number((*table.pixels)(row, i));
    }
  }
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = *columns[i];
    Histogram& histogram = histograms[std::min(i, histograms.size() - 1)];
    if (!holds_categories(column)) {
      for (std::size_t row = 0; row < table.rows; ++row)
        histogram.add_number(measure_of(column, row));
      continue;
    }
    const CategoryKeys keys(column.notation, case_sensitive);
    const Dictionary& texts = column.cells.texts();
    for (std::size_t text = 0; text < texts.size(); ++text)
      histogram.add_category(std::isnan(column.text_values[text]) ? "" : keys.of(texts[text]),
                             static_cast<double>(texts.uses(text)));
  }
}

}  // namespace vnet
