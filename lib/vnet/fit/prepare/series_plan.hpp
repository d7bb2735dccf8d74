#pragma once

#include <optional>
#include <vector>

#include "vnet/data/series/clock.hpp"
#include "vnet/fit/prepare/partition.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// How the training rows of a regression that is split by time form series.
struct SeriesPlan {
  Clock clock;
  std::size_t horizon;
  /// Whether the network forecasts from each series' past. Otherwise only the naive forecast does.
  bool has_past;
  // These are the indices of features.
  std::size_t time;
  std::optional<std::size_t> finer_time;
  std::vector<std::size_t> keys;
};

/// Gives nothing for any other table. Refuses a horizon or keys that cannot be met.
[[nodiscard]] std::optional<SeriesPlan> plan_series(const Spec& request, const Problem& problem,
                                                    const Partition& partition, Notes& notes);

/// Writes the horizon and the keys down, so that a backtest or a printed config has the same.
[[nodiscard]] DataSpec with_plan(DataSpec data, const SeriesPlan& plan, const Table& table);

/// A few rows are each forecast from so many origins, so that a network meets enough of those.
[[nodiscard]] std::size_t origins_for_a_row(std::size_t training_rows);

}  // namespace vnet
