#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "vnet/core/digest.hpp"
#include "vnet/core/math.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/table/name_words.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// In fewer rows than this, any pattern is as likely to be chance.
constexpr std::size_t fewest_rows = 8;

// A number for each cell, the same for all spellings of a category. NaN for a gap.
class CellKeys {
 public:
  explicit CellKeys(const Column& column) : column_(column) {}

  [[nodiscard]] double operator[](std::size_t row) const {
    if (!column_.holds_texts() || column_.is_missing(row)) return column_.value(row);
    return static_cast<double>(Digest().add(category_key(column_.text(row), false)).value() >> 11);
  }

 private:
  const Column& column_;
};

// It compares the rows that have both, which must be at least half of those shown.
bool equals_target(const Column& column, const RuleInput& input, std::size_t target) {
  const Truth& truth = input.truth;
  std::unordered_set<double> values;
  std::size_t compared = 0;
  for (std::size_t row = 0; row < truth.shape(0) && column.kind == ColumnKind::number; ++row) {
    if (column.is_missing(row) || std::isnan(truth(row, target))) continue;
    if (column.value(row) != truth(row, target)) return false;
    if (values.size() < 2) values.insert(column.value(row));
    ++compared;
  }
  return values.size() > 1 && 2 * compared >= input.shown_rows;
}

// Whether each class has one value of the column to itself. A gap may be such a value, or be passed
// over.
bool renames_classes(const Column& column, const RuleInput& input, std::size_t target,
                     bool counts_gaps) {
  const Truth& truth = input.truth;
  const CellKeys keys(column);
  std::unordered_map<double, double> class_of, key_of;
  std::size_t compared = 0;
  for (std::size_t row = 0; row < truth.shape(0); ++row) {
    const double label = truth(row, target);
    if (std::isnan(label) || (column.is_missing(row) && !counts_gaps)) continue;
    const double key = column.is_missing(row) ? HUGE_VAL : keys[row];
    if (class_of.try_emplace(key, label).first->second != label ||
        key_of.try_emplace(label, key).first->second != key)
      return false;
    ++compared;
  }
  // Among a few rows, some column pairs up with the classes by chance.
  return key_of.size() > 1 && compared >= key_of.size() + 2 * fewest_rows &&
         2 * compared >= input.shown_rows;
}

bool nearly_all(std::size_t some, std::size_t all) { return 10 * some > 9 * all; }

// A column's values or codes in rising order, without its gaps.
struct SortedValues {
  std::vector<double> values{};
  std::size_t distinct = 0;

  void sort() {
    std::ranges::sort(values);
    distinct = values.empty() ? 0 : 1;
    for (std::size_t i = 1; i < values.size(); ++i) distinct += values[i] != values[i - 1] ? 1 : 0;
  }
  [[nodiscard]] bool nearly_all_differ() const { return nearly_all(distinct, values.size()); }
  [[nodiscard]] bool mostly_differ() const { return 2 * distinct > values.size(); }
};

// It is empty unless most rows have a whole number without a unit, and the numbers pass the test.
SortedValues whole_numbers_that(bool (SortedValues::*differ)() const, const Column& column) {
  // Most columns repeat long before their end, which spares sorting them whole.
  std::size_t next_glance = 2'000;
  if (column.kind != ColumnKind::number || column.types.percents || !column.notation.unit.empty())
    return {};
  SortedValues sorted;
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    const double value = column.value(row);
    if (std::isnan(value)) continue;
    if (value != std::floor(value)) return {};
    sorted.values.push_back(value);
    if (sorted.values.size() < next_glance) continue;
    sorted.sort();
    if (!(sorted.*differ)()) return {};
    next_glance *= 4;
  }
  sorted.sort();
  return 2 * sorted.values.size() >= column.cells.size() && (sorted.*differ)() ? sorted
                                                                               : SortedValues{};
}

// Whether the numbers were handed out, and not measured. They then stand at equal steps, or repeat
// far less often than measurements would that lie so close together. Their order plays no part.
bool were_counted(const std::vector<double>& sorted) {
  if (sorted.size() < fewest_rows || std::max(-sorted.front(), sorted.back()) > 0x1p53)
    return false;
  std::int64_t step = 0;
  double repeats = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    step = std::gcd(step, static_cast<std::int64_t>(sorted[i] - sorted[i - 1]));
    repeats += sorted[i] == sorted[i - 1] ? 1 : 0;
  }
  const auto count = static_cast<double>(sorted.size());
  const auto steps_between = [&](std::size_t low, std::size_t high) {
    return (sorted[high] - sorted[low]) / static_cast<double>(step);
  };
  if (repeats == 0 && steps_between(0, sorted.size() - 1) == count - 1) return true;
  const double places = std::max(2 * steps_between(sorted.size() / 4, 3 * sorted.size() / 4), 1.0);
  const double expected_repeats = count + places * math::expm1(-count / places);
  return expected_repeats >= 4 * repeats + 8;
}

// A file that is sorted by its target also rises steadily, but by steps as uneven as chance makes
// them. One that is sorted into blocks stands still.
bool is_smooth(std::vector<double> series, double least_correlation) {
  std::vector<double> rises, falls;
  for (std::size_t i = 1; i < series.size(); ++i) {
    const double step = series[i] - series[i - 1];
    if (step >= 0) rises.push_back(step);
    if (step <= 0) falls.push_back(-step);
  }
  const std::size_t steps = series.size() - 1;
  const std::size_t still = rises.size() + falls.size() - steps;
  const std::vector<double>& usual = rises.size() > falls.size() ? rises : falls;
  double unevenness = 0;
  for (std::size_t i = 1; i < usual.size(); ++i) unevenness += std::abs(usual[i] - usual[i - 1]);
  const bool is_sorted = 50 * usual.size() >= 49 * steps &&
                         unevenness > 0.7 * std::accumulate(usual.begin(), usual.end(), 0.0);
  if (is_sorted || 2 * still > steps) return false;

  // By ranks, so that no outlier decides.
  std::vector<double> sorted = series;
  std::ranges::sort(sorted);
  std::vector<double> places;
  for (double& value : series) {
    value = static_cast<double>(std::ranges::lower_bound(sorted, value) - sorted.begin());
    places.push_back(static_cast<double>(places.size()));
  }
  const auto agree = [&](std::span<const double> a, std::span<const double> b, double sign) {
    return sign * correlation_in_errors(a, b) > beyond_chance &&
           sign * correlation(a, b) > least_correlation;
  };
  const std::span<const double> ranks = series;
  return agree(places, ranks, 1) || agree(places, ranks, -1) ||
         agree(ranks.first(steps), ranks.last(steps), 1);
}

bool varies_smoothly_along(const Column& column, const Truth& truth, double least_correlation) {
  RowList rows = all_rows(truth.shape(0));
  std::erase_if(
      rows, [&](std::uint32_t row) { return column.is_missing(row) || !has_targets(truth, row); });
  std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return column.value(row); });
  for (std::size_t target = 0; target < truth.shape(1) && rows.size() >= fewest_rows; ++target) {
    std::vector<double> series;
    for (const std::uint32_t row : rows_having(truth, target, rows))
      series.push_back(truth(row, target));
    if (series.size() >= fewest_rows && is_smooth(std::move(series), least_correlation))
      return true;
  }
  return false;
}

// Whether rows of one value differ in their target far less often than rows at large do.
bool has_one_target_for_each_value(const Column& column, const Truth& truth) {
  constexpr std::size_t fewest_groups = 4;
  const CellKeys keys(column);
  std::unordered_map<double, std::uint64_t> target_of;
  std::unordered_map<std::uint64_t, double> rows_of;
  double rows = 0;
  double differing = 0;
  for (std::size_t row = 0; row < truth.shape(0); ++row) {
    if (column.is_missing(row) || !has_targets(truth, row)) continue;
    const std::uint64_t target = Digest().add_values(row_of(truth, row)).value();
    differing += target_of.try_emplace(keys[row], target).first->second != target ? 1 : 0;
    ++rows_of[target];
    ++rows;
  }
  double equal_pairs = 0;
  for (const auto& [target, count] : rows_of) equal_pairs += count * count;
  const double by_chance =
      (rows - static_cast<double>(target_of.size())) * (1 - equal_pairs / (rows * rows));
  return target_of.size() >= fewest_groups && by_chance >= 5 + 10 * differing;
}

// Whether each of the column's categories, or else each of having a value and having none, always
// comes with the same target, over so many rows that chance is no explanation.
bool gives_away(const Column& column, const Column& target) {
  constexpr std::size_t rows_for_each_group = 25;
  const bool by_category = column.holds_texts();
  std::vector<std::optional<std::uint32_t>> targets(by_category ? column.cells.texts().size() : 2);
  if (targets.size() * rows_for_each_group > column.cells.size()) return false;
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    if (target.is_missing(row)) continue;
    auto& seen = targets[by_category ? column.cells[row].index()
                                     : static_cast<std::size_t>(column.is_missing(row))];
    if (seen && *seen != target.cells[row].bits()) return false;
    seen = target.cells[row].bits();
  }
  std::erase(targets, std::nullopt);
  return std::ranges::adjacent_find(targets, std::not_equal_to{}) != targets.end();
}

// Gives the rows of each text or whole number, unless nearly every row has its own.
std::vector<std::size_t> repeating_groups(const Column& column) {
  if (column.kind == ColumnKind::date) return {};
  std::unordered_map<double, std::size_t> rows_of;
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    if (column.is_missing(row)) continue;
    const double value = column.value_or_code(row);
    if (value != std::floor(value)) return {};
    ++rows_of[value];
  }
  if (nearly_all(rows_of.size(), column.cells.size() - column.count_missing())) return {};
  std::vector<std::size_t> sizes;
  for (const auto& [value, rows] : rows_of) sizes.push_back(rows);
  return sizes;
}

}  // namespace

bool has_unique_texts(const Column& column, const RuleInput& /*input*/) {
  const std::size_t present = column.cells.size() - column.count_missing();
  const auto distinct = static_cast<std::size_t>(std::ranges::count(column.text_values, 0.0));
  return column.holds_texts() && present >= fewest_rows && nearly_all(distinct, present);
}

bool is_an_id(const Column& column, const RuleInput& input) {
  const std::string& name = column.name;
  if (names_an_id(name) && input.table.rows >= fewest_rows)
    return whole_numbers_that(&SortedValues::mostly_differ, column).distinct > 0;
  const bool is_plain = names_an_id(name) || names_the_rows(name);
  if (!is_plain && (!names_a_number(name) || names_a_quantity(name))) return false;
  const std::vector<double> values =
      whole_numbers_that(&SortedValues::nearly_all_differ, column).values;
  // A number could also be a count, but counts are neither handed out nor all of one length.
  return !values.empty() &&
         (is_plain || were_counted(values) ||
          (values.size() >= fewest_rows &&
           number_text(values.front()).size() == number_text(values.back()).size()));
}

bool is_a_counter(const Column& column, const RuleInput& input) {
  if (input.splits_by(column) ||
      !were_counted(whole_numbers_that(&SortedValues::nearly_all_differ, column).values))
    return false;
  // In most files, neighbouring rows are a little alike. That makes no quantity of their numbers.
  constexpr double strong_correlation = 0.5;
  const bool numbers_the_rows = column.value(0) <= 1 && column.value(1) == column.value(0) + 1 &&
                                !names_a_quantity(column.name);
  return input.targets.task() != Task::regression ||
         !varies_smoothly_along(column, input.truth, numbers_the_rows ? strong_correlation : 0);
}

bool copies_target(const Column& column, const RuleInput& input) {
  if (input.splits_by(column) || input.shown_rows < fewest_rows) return false;
  for (std::size_t i = 0; i < input.truth.shape(1); ++i) {
    if (input.targets.task() == Task::regression
            ? equals_target(column, input, i)
            : renames_classes(column, input, i, false) || renames_classes(column, input, i, true))
      return true;
  }
  return false;
}

bool is_an_id_of_groups(const Column& column, const RuleInput& input) {
  return (names_an_id(column.name) || names_the_rows(column.name)) &&
         !repeating_groups(column).empty() && !copies_target(column, input) &&
         has_one_target_for_each_value(column, input.truth);
}

bool is_a_repeating_subject(const Column& column, const RuleInput& input) {
  if (!names_a_subject(column.name) || is_prose(column, input) || copies_target(column, input))
    return false;
  // A flag or a count under such a name has few values, or one that most rows have.
  const std::vector<std::size_t> sizes = repeating_groups(column);
  return sizes.size() >= fewest_rows && 4 * std::ranges::max(sizes) <= input.table.rows;
}

void note_decisive_columns(const Table& table, Notes& notes) {
  for (const Column* feature : table.with_role(Role::feature)) {
    for (const Column* target : table.with_role(Role::target)) {
      if (!gives_away(*feature, *target)) continue;
      notes.caveat(
          {Topic::leak, feature->name},
          fmt::format(
              "column {} alone settles the target {} in every row, so the model will rest on it",
              quote(feature->name), quote(target->name)));
    }
  }
}

}  // namespace vnet
