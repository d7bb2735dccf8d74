#include "vnet/fit/prepare/series_plan.hpp"

#include <fmt/format.h>

#include "vnet/data/series/keys.hpp"
#include "vnet/data/series/summary.hpp"
#include "vnet/data/series/times.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/name_words.hpp"
#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {
namespace {

std::optional<std::size_t> feature_at(const Table& table, std::size_t position) {
  const std::vector<const Column*> features = table.with_role(Role::feature);
  const auto found = std::ranges::find(features, position, &Column::position);
  return found == features.end() ? std::nullopt
                                 : std::optional<std::size_t>(found - features.begin());
}

// What keeps a table from being forecast, with its remedy.
struct Obstacle {
  std::string_view cause, remedy;
};

std::optional<Obstacle> obstacle_in(const Problem& problem) {
  constexpr std::size_t most_targets = 20;
  const Table& table = problem.table->table;
  if (problem.targets.task() != Task::regression)
    return {{"the target has classes", "pass --task regression"}};
  if (problem.data.split.by != SplitSpec::By::time)
    return {{"the rows are not split by time", "name the column of times in data.split.time"}};
  if (table.subsample) return {{"the rows do not fit in memory", "raise --memory-limit"}};
  if (problem.data.exposure) return {{"the target has an exposure", "forecast the rate"}};
  if (problem.targets.columns.size() > most_targets)
    return {{"there are over 20 targets", "put them into one column, with their names as a key"}};
  for (const Column* const column : table.with_role(Role::split)) {
    if (!feature_at(table, column->position))
      return {{"the time is no feature", "do not leave it out"}};
  }
  return std::nullopt;
}

std::vector<const Column*> stated_keys(const Problem& problem) {
  std::vector<const Column*> keys = problem.table->table.with_role(Role::feature);
  std::erase_if(keys, [&](const Column* column) {
    return !problem.table->schema.columns[column->position].stated.is_key;
  });
  for (const Column* const key : keys) {
    if (!can_be_key(*key) || problem.table->schema.columns[key->position].role == Role::split)
      throw Error(Failure::usage,
                  fmt::format("data.keys: column {} cannot name a series", quote(key->name)),
                  "name columns of categories or of whole numbers, and not the time");
  }
  return keys;
}

std::optional<FoundKeys> keys_of(const Problem& problem, std::span<const double> times) {
  const Table& table = problem.table->table;
  if (std::vector<const Column*> keys = stated_keys(problem); !keys.empty())
    return FoundKeys{std::move(keys), 0, 0};
  std::vector<const Column*> candidates = table.with_role(Role::feature);
  for (const Column* const time : table.with_role(Role::split))
    std::erase_if(candidates,
                  [&](const Column* column) { return column->position == time->position; });
  return find_keys(candidates, times);
}

// Nobody knows many measurements in advance, so such a table is for predicting from its columns at
// any distance. A network does that better on the target itself than on its changes.
std::optional<std::string> reason_against_a_past(const Table& table,
                                                 const std::optional<FoundKeys>& keys) {
  constexpr std::ptrdiff_t most_measurements = 3;
  if (!keys) return "no keys leave one row for each time";
  const std::ptrdiff_t measurements =
      std::ranges::count_if(table.with_role(Role::feature), [&](const Column* column) {
        return column->kind == ColumnKind::number && !can_be_key(*column) &&
               distinct_numbers(*column, keys->series).size() > keys->series;
      });
  if (measurements <= most_measurements) return std::nullopt;
  return fmt::format("{} columns of measurements vary over time", measurements);
}

// A network by hand asks for the past by a horizon, or by the layer Trend.
bool wants_past(const Spec& request) {
  if (request.data.horizon) return *request.data.horizon > 0;
  if (request.init_from) return false;
  if (!request.layers.empty()) return traits_of(request.layers.back().type).adds_trends;
  return request.recipe != RecipeChoice::first && request.members.empty();
}

}  // namespace

std::optional<SeriesPlan> plan_series(const Spec& request, const Problem& problem,
                                      const Partition& partition, Notes& notes) {
  const Table& table = problem.table->table;
  std::optional<Obstacle> obstacle = obstacle_in(problem);
  std::vector<double> times(table.rows, missing_value);
  if (!obstacle) {
    const std::vector<double> all = split_times(table);
    for (const std::uint32_t row : partition.split.train) times[row] = all[row];
  }
  const std::vector<double> distinct = distinct_times(times, partition.split.train);
  if (!obstacle && static_cast<float>(distinct.size()) < 1.5F * Summary::fewest_steps)
    obstacle = {"the training rows have under 12 times", "add earlier rows"};
  const std::size_t stated = request.data.horizon.value_or(0);
  if (obstacle && (stated > 0 || !request.data.keys.empty()))
    throw Error(Failure::usage,
                fmt::format("{} is for a forecast, but {}",
                            stated > 0 ? "data.horizon" : "data.keys", obstacle->cause),
                fmt::format("{}, or leave it out", obstacle->remedy));
  if (obstacle) return std::nullopt;

  const std::vector<const Column*> parts = table.with_role(Role::split);
  const bool are_dates = parts.front()->kind == ColumnKind::date;
  const Clock clock = fit_clock(distinct, are_dates);
  if (static_cast<double>(stated) > 10 * (clock.last + 1))
    throw Error(Failure::usage,
                fmt::format("data.horizon is {}, but the training rows cover only {} steps", stated,
                            clock.last + 1),
                "ask for at most ten times as many");
  SeriesPlan plan{clock,
                  stated > 0 ? stated : usual_horizon(clock, are_dates),
                  wants_past(request),
                  feature_at(table, parts.front()->position).value(),
                  {},
                  {}};
  if (parts.size() > 1) plan.finer_time = feature_at(table, parts.back()->position);
  const std::optional<FoundKeys> found = keys_of(problem, times);
  if (plan.has_past && stated == 0 && request.data.keys.empty()) {
    const std::optional<std::string> reason = reason_against_a_past(table, found);
    plan.has_past = !reason;
    if (reason)
      notes.notice({Topic::settings},
                   *reason +
                       ", so the model predicts from the columns and the calendar; to forecast "
                       "from each series' past, pass --horizon N");
  }
  const std::vector<const Column*> keys = found.value_or(FoundKeys{}).columns;
  const auto person =
      std::ranges::find_if(keys, [](const Column* key) { return names_a_person(key->name); });
  if (person == keys.end() || !plan.has_past) {
    for (const Column* const key : keys)
      plan.keys.push_back(feature_at(table, key->position).value());
  } else {
    notes.notice(
        {Topic::settings, (*person)->name},
        fmt::format("{} names persons, so the model keeps no past of each, and follows only the "
                    "mean of all; if they are none, rename the column",
                    quote((*person)->name)));
  }
  return plan;
}

DataSpec with_plan(DataSpec data, const SeriesPlan& plan, const Table& table) {
  data.horizon = plan.has_past ? plan.horizon : 0;
  if (!plan.has_past) return data;
  data.keys.clear();
  for (const std::size_t key : plan.keys)
    data.keys.push_back(table.with_role(Role::feature)[key]->name);
  return data;
}

std::size_t origins_for_a_row(std::size_t training_rows) {
  constexpr std::size_t enough_examples = 20'000;
  constexpr std::size_t most = 12;
  return std::clamp<std::size_t>(enough_examples / training_rows, 1, most);
}

}  // namespace vnet
