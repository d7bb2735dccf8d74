#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/features/calendar.hpp"
#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

constexpr std::size_t fewest_times = 20;

std::uint64_t combined(std::uint64_t hash, std::uint64_t more) {
  return derive_seed(hash, SeedUse::split, more);
}

std::uint64_t key_at(const Column& column, std::size_t row) {
  return std::bit_cast<std::uint64_t>(column.value_or_code(row));
}

RowList timed_rows(const Column& time) {
  RowList rows = all_rows(time.cells.size());
  std::erase_if(rows, [&](std::uint32_t row) { return time.is_missing(row); });
  return rows;
}

std::vector<double> distinct_times(const Column& time, const RowList& rows) {
  std::vector<double> times;
  for (const std::uint32_t row : rows) times.push_back(time.value(row));
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

// Whether most of its values come with most times, and equally often with each. Chance would make
// those counts uneven.
bool is_a_key(const Column& column, const Column& time, const RowList& rows, std::size_t times) {
  std::unordered_set<std::uint64_t> keys;
  for (const std::uint32_t row : rows) {
    keys.insert(key_at(column, row));
    if (keys.size() * times > 2 * rows.size()) return false;
  }
  std::unordered_map<std::uint64_t, std::size_t> pairs;
  for (const std::uint32_t row : rows) ++pairs[combined(key_at(column, row), key_at(time, row))];
  std::map<std::size_t, std::size_t> pairs_by_count;
  std::size_t most_alike = 0;
  for (const auto& [pair, count] : pairs)
    most_alike = std::max(most_alike, ++pairs_by_count[count]);
  return keys.size() > 1 && 10 * pairs.size() >= 7 * keys.size() * times &&
         10 * most_alike >= 9 * pairs.size();
}

std::vector<const Column*> key_columns(const Table& table, const Column& time, const RowList& rows,
                                       std::size_t times) {
  std::vector<const Column*> keys = table.with_role(Role::feature);
  std::erase_if(keys, [&](const Column* column) {
    return column->position == time.position || !is_a_key(*column, time, rows, times);
  });
  return keys;
}

// Whether the times rise or fall, but for a few rows out of place, or for starting anew with each
// shop.
bool is_in_order(const Column& time, const RowList& rows) {
  std::array<std::size_t, 2> steps{};
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double step = time.value(rows[i]) - time.value(rows[i - 1]);
    if (step != 0) ++steps.at(step > 0 ? 0 : 1);
  }
  return 20 * std::ranges::min(steps) <= std::ranges::max(steps);
}

// A row for each tick of a clock is a record over time, in whatever order it was saved.
bool is_regular(std::span<const double> times, std::size_t rows) {
  const double step = usual_step(times);
  std::size_t usual = 0;
  for (std::size_t i = 1; i < times.size(); ++i)
    usual += std::abs(times[i] - times[i - 1] - step) <= step / 8 ? 1 : 0;
  return 20 * times.size() >= 19 * rows && 4 * usual >= 3 * times.size();
}

// How much values resemble those `lag` places earlier, in standard errors.
double autocorrelation(std::span<const double> values, std::size_t lag) {
  if (values.size() < lag + fewest_times / 2) return 0;
  const Scaling scaling = standard_scaling(values);
  double sum = 0;
  for (std::size_t i = lag; i < values.size(); ++i)
    sum += scaling.apply(values[i]) * scaling.apply(values[i - lag]);
  return sum / std::sqrt(static_cast<double>(values.size() - lag));
}

// How far the means of ten stretches lie apart, in standard errors.
double spread_of_stretches(std::span<const double> values) {
  constexpr std::size_t stretches = 10;
  const Scaling scaling = standard_scaling(values);
  double chi_squared = 0;
  for (std::size_t i = 0; i < stretches; ++i) {
    const std::size_t first = i * values.size() / stretches;
    const std::span some = values.subspan(first, (i + 1) * values.size() / stretches - first);
    const double mean = scaling.apply(standard_scaling(some).center);
    chi_squared += static_cast<double>(some.size()) * mean * mean;
  }
  return std::sqrt(2 * chi_squared) - std::sqrt(2.0 * stretches - 3);  // Fisher's approximation
}

// It goes by ranks, so that no outlier decides. Each time counts once, however many rows it has.
bool depends_on_time(const Column& time, RowList rows, const Targets& targets, const Truth& truth) {
  rows = rows_having(truth, 0, std::move(rows));
  const auto value_of = [&](std::uint32_t row) {
    return targets.strata() > 1 ? static_cast<double>(stratum_of(targets, row_of(truth, row)))
                                : truth(row, 0);
  };
  std::vector<double> sorted;
  std::ranges::transform(rows, std::back_inserter(sorted), value_of);
  std::ranges::sort(sorted);
  std::map<double, std::pair<double, double>> by_time;
  for (const std::uint32_t row : rows) {
    const auto [first, end] = std::ranges::equal_range(sorted, value_of(row));
    auto& [sum, count] = by_time[time.value(row)];
    sum +=
        static_cast<double>((first - sorted.begin()) - (sorted.end() - end));  // the rank, about 0
    ++count;
  }
  std::vector<double> levels;
  for (const auto& [at, sums] : by_time) levels.push_back(sums.first / std::sqrt(sums.second));
  if (levels.size() < fewest_times) return false;
  return spread_of_stretches(levels) > beyond_chance ||
         std::ranges::any_of(std::array{1U, 7U, 12U, 24U}, [&](std::size_t lag) {
           return autocorrelation(levels, lag) > beyond_chance;
         });
}

bool names_a_birth(const std::string& name) {
  const std::string lower = ascii_lower(name);
  return lower.find("birth") != std::string::npos || lower.starts_with("born") || lower == "dob";
}

}  // namespace

bool is_time_of_series(const Column& time, const RuleInput& input) {
  if (time.kind != ColumnKind::date || names_a_birth(time.name)) return false;
  const RowList rows = timed_rows(time);
  const std::vector<double> times = distinct_times(time, rows);
  // A column of times of day alone is no record of days.
  if (2 * rows.size() < input.table.rows || times.size() < fewest_times ||
      (times.front() >= 0 && times.back() <= 1))
    return false;
  return !key_columns(input.table, time, rows, times.size()).empty() ||
         ((is_in_order(time, rows) || is_regular(times, rows.size())) &&
          depends_on_time(time, rows, input.targets, input.truth));
}

std::vector<std::uint64_t> series_keys(const Table& table, const Column& time) {
  const RowList rows = timed_rows(time);
  std::vector<std::uint64_t> keys(table.rows);
  for (const Column* const column :
       key_columns(table, time, rows, distinct_times(time, rows).size())) {
    for (const std::uint32_t row : rows) keys[row] = combined(keys[row], key_at(*column, row));
  }
  return keys;
}

}  // namespace vnet
