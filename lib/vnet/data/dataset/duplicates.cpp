#include "vnet/data/dataset/duplicates.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "vnet/core/digest.hpp"
#include "vnet/data/dataset/bottom_k_sketch.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {
namespace {

// Whether the columns' values combine in so few ways that rows must repeat.
bool has_few_combinations(const Table& table, std::size_t rows) {
  constexpr std::size_t most_levels = 30;  // A column with more values is a measurement.
  double combinations = table.pixels ? HUGE_VAL : 1;
  for (const Column* column : table.with_role(Role::feature)) {
    const bool is_category = column->holds_texts();
    const std::size_t levels =
        is_category ? column->cells.texts().size() : distinct_numbers(*column, most_levels).size();
    if (!is_category && levels > most_levels) return false;
    combinations *= static_cast<double>(std::max<std::size_t>(levels, 1));
  }
  return combinations <= static_cast<double>(rows);
}

struct DuplicateCounts {
  std::size_t rows = 0;
  std::size_t sets = 0;         // A set is all rows with equal features.
  std::size_t disagreeing = 0;  // These sets have several targets.
};

// It counts on a sample of whole sets, chosen by their fingerprints, so that the rows' order plays
// no part.
DuplicateCounts count_duplicates(const Truth& truth, const RowList& rows,
                                 std::span<const RowFacts> facts) {
  std::vector<std::uint64_t> fingerprints;
  fingerprints.reserve(rows.size());
  for (const std::uint32_t row : rows) fingerprints.push_back(facts[row].fingerprint);
  const BottomKSketch sample = BottomKSketch().with(fingerprints);

  std::vector<std::pair<std::uint64_t, std::uint64_t>> keys;
  for (const std::uint32_t row : rows) {
    if (sample.can_tell(facts[row].fingerprint))
      keys.emplace_back(facts[row].fingerprint, Digest().add_values(row_of(truth, row)).value());
  }
  DuplicateCounts counts{.rows = keys.size(), .sets = sample.lowest().size()};
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (keys[i].first == keys[i - 1].first && (i == 1 || keys[i].first != keys[i - 2].first))
      ++counts.disagreeing;
  }
  return counts;
}

}  // namespace

DuplicateRule judge_duplicates(const Splitting& splitting, const RowList& rows,
                               std::span<const RowFacts> facts) {
  constexpr std::size_t fewest_sets = 20;  // Fewer would give folds of very uneven size.
  const DuplicateCounts counts = count_duplicates(splitting.truth, rows, facts);
  // In a table of counts, the rows of one case are one observation, and another table has new ones.
  const bool holds_counts =
      splitting.data.weight && has_few_combinations(splitting.table, rows.size());
  if (10 * counts.sets > 9 * counts.rows) return {Duplicates::together, holds_counts};
  const bool are_events =
      counts.sets < fewest_sets ||
      (!splitting.data.weight &&
       (has_few_combinations(splitting.table, rows.size()) ||
        (2 * counts.sets <= counts.rows && 2 * counts.disagreeing >= counts.sets)));
  return {are_events ? Duplicates::one_by_one : Duplicates::together, are_events || holds_counts};
}

}  // namespace vnet
