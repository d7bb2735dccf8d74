#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/series/clock.hpp"
#include "vnet/data/series/keys.hpp"
#include "vnet/data/series/times.hpp"
#include "vnet/data/table/name_words.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

constexpr std::size_t fewest_times = 20;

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

// `finer` may be null.
bool makes_a_series(const Column& time, const Column* finer, const RuleInput& input) {
  const std::vector<double> times = times_in(time, finer);
  RowList rows = all_rows(times.size());
  std::erase_if(rows, [&](std::uint32_t row) { return std::isnan(times[row]); });
  const std::vector<double> distinct = distinct_times(times, rows);
  // A column of times of day alone is no record of days.
  if (names_a_birth(time.name) || 2 * rows.size() < times.size() ||
      distinct.size() < fewest_times || (distinct.front() >= 0 && distinct.back() <= 1))
    return false;
  std::vector<const Column*> others = input.table.with_role(Role::feature);
  std::erase_if(others, [&](const Column* column) { return column == &time || column == finer; });
  // Chance gives no table one row for each tick of a clock, or for each key and most of its times.
  constexpr double least_density = 0.7;
  if (const std::optional<FoundKeys> keys = find_keys(others, times);
      keys && (keys->columns.empty() ? are_regular(distinct) : keys->density >= least_density))
    return true;
  return time.kind == ColumnKind::date && is_in_order(time, rows) &&
         depends_on_time(time, rows, input.targets, input.truth);
}

}  // namespace

bool is_time_of_series(const Column& time, const RuleInput& input) {
  return time.kind == ColumnKind::date && makes_a_series(time, nullptr, input);
}

bool is_year_of_series(const Column& years, const RuleInput& input) {
  if (years.kind != ColumnKind::number || !names_a_time(years.name)) return false;
  const auto is_a_year = [&](std::uint32_t row) {
    return years.is_missing(row) || can_be_years(years.value(row), years.value(row));
  };
  return std::ranges::all_of(all_rows(input.table.rows), is_a_year) &&
         makes_a_series(years, finer_column_for(years, input.table), input);
}

}  // namespace vnet
