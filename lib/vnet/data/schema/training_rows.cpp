#include "vnet/data/schema/training_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/core/text.hpp"
#include "vnet/data/dataset/splitter.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

double first_time(const Holdout& holdout, const Column& time, const char* key) {
  const std::optional<DateReadings> date = read_any_date(holdout.from);
  const std::optional<double> found = time.kind != ColumnKind::date ? plain_number(holdout.from)
                                      : date && is_certain(*date)   ? date->front()
                                                                    : std::nullopt;
  if (found) return *found;
  throw Error(Failure::usage,
              fmt::format("{}.from is {}, which is no time of column {}", key, quote(holdout.from),
                          quote(time.name)),
              time.kind == ColumnKind::date ? "write it as 2024-01-31" : "write a number");
}

}  // namespace

DataSpec with_dated_shares(DataSpec data, const Table& table, const Targets& targets) {
  if (!data.test.is_dated() && !data.validation.is_dated()) return data;
  if (data.split.by != SplitSpec::By::time)
    throw Error(Failure::usage, "rows can be held out from a date only in a split by time",
                "name the column of dates in data.split.time");
  const Column& time = *table.with_role(Role::split).front();
  const Truth truth = read_truth(table, targets, data.cells.case_sensitive);
  const std::vector<double> all = times_to_split_by(table);
  std::vector<double> times;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (has_targets(truth, row)) times.push_back(all[row]);
  }
  double taken = 0;
  for (const auto& [holdout, key] :
       {std::pair(&data.test, "data.test"), {&data.validation, "data.validation"}}) {
    if (holdout->is_dated()) {
      const double first = first_time(*holdout, time, key);
      const double later = static_cast<double>(std::ranges::count_if(
                               times, [first](double one) { return one >= first; })) /
                           static_cast<double>(times.size());
      if (later <= taken || later == 1)
        throw Error(
            Failure::usage,
            fmt::format("{}.from is {}, which leaves no rows to {}", key, quote(holdout->from),
                        later == 1 ? "train on" : "hold out"),
            "choose a time within the file's, and an earlier one for validation than for test");
      holdout->share = later - taken;
    }
    taken += holdout->share;
  }
  return data;
}

RowList training_rows(const Splitting& splitting, std::size_t threads) {
  const auto& [table, truth, targets, given, seed] = splitting;
  DataSpec data = with_dated_shares(given, table, targets);
  data.validation = {};
  Notes told_later;
  RowList rows = rows_with_targets(table, truth, told_later);
  if (const Subsample& sample = table.subsample)
    std::erase_if(rows, [&](std::uint32_t row) { return !sample.is_drawn[row]; });
  const Splitter splitter({table, truth, targets, data, seed}, std::move(rows),
                          facts_of(table, data.cells.case_sensitive, threads), {}, {}, told_later);
  return splitter.split().train;
}

}  // namespace vnet
