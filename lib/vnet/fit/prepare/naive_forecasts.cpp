#include "vnet/fit/prepare/naive_forecasts.hpp"

#include <cmath>
#include <map>
#include <unordered_map>

#include "vnet/data/features/calendar.hpp"
#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/table/dates.hpp"

namespace vnet {
namespace {

// The rows of each time.
using History = std::map<double, RowList>;

// Whole weeks keep the weekday, where the dates have one that matters.
double season_of(const History& all, const Column& time) {
  std::vector<double> times;
  for (const auto& [at, rows] : all) times.push_back(at);
  const double span = times.back() - times.front();
  const double step = usual_step(times);
  if (time.kind != ColumnKind::date) return step;
  if (span + step >= 360) return step > 8 ? days_in_a_year : 364;
  return span + step >= 7 ? 7 : 1;
}

const RowList& nearest(const History& history, double time) {
  const auto after = history.lower_bound(time);
  if (after == history.begin()) return after->second;
  const auto before = std::prev(after);
  return after != history.end() && after->first - time < time - before->first ? after->second
                                                                              : before->second;
}

std::vector<double> mean_of(const RowList& rows, const Truth& truth, std::size_t width) {
  std::vector<double> means(width);
  for (const std::uint32_t row : rows) {
    for (std::size_t i = 0; i < width; ++i)
      means[i] += truth(row, std::min(i, truth.shape(1) - 1)) / static_cast<double>(rows.size());
  }
  return means;
}

}  // namespace

NaiveForecasts naive_forecasts(const Problem& problem, const Partition& partition) {
  const Table& table = problem.table->table;
  const Split& split = partition.split;
  const RowList& asked = split.test.empty() ? split.validation : split.test;
  if (problem.data.split.by != SplitSpec::By::time || problem.targets.task() != Task::regression ||
      table.subsample || asked.empty())
    return {};

  const Column& time = *table.with_role(Role::split).front();
  const std::vector<std::uint64_t> keys = series_keys(table, time);
  History all;
  std::unordered_map<std::uint64_t, History> by_key;
  for (const std::uint32_t row : split.train) {
    if (time.is_missing(row) || !has_all_targets(partition.truth, row)) continue;
    all[time.value(row)].push_back(row);
    by_key[keys[row]][time.value(row)].push_back(row);
  }
  if (all.size() < 2) return {};

  const double season = season_of(all, time);
  NaiveForecasts forecasts;
  std::map<const RowList*, std::vector<double>> means;
  for (const std::uint32_t row : asked) {
    const auto own = by_key.find(keys[row]);
    const History& history = own != by_key.end() ? own->second : all;
    const auto add = [&](RecordedRows& to, double at) {
      const RowList& rows = nearest(history, at);
      if (!means.contains(&rows))
        means[&rows] = mean_of(rows, partition.truth, problem.targets.width());
      to.add({means[&rows], row_of(partition.truth, row), 0, partition.facts[row]});
    };
    const double ahead = time.value(row) - history.rbegin()->first;
    add(forecasts.last_value, time.value(row));
    add(forecasts.last_season, time.value(row) - season * std::ceil(ahead / season - 0.01));
  }
  return forecasts;
}

}  // namespace vnet
