#pragma once

#include "vnet/fit/prepare/partition.hpp"
#include "vnet/model/metrics/recorded_rows.hpp"

namespace vnet {

/// What anyone could say of a series' later rows without a model.
struct NaiveForecasts {
  RecordedRows last_value;
  RecordedRows last_season;  ///< A year earlier or, in a shorter series, a week or a day.
};

/// For the test rows of a regression that is split by time, or else for its validation rows. Each
/// goes by the training rows of its own key.
[[nodiscard]] NaiveForecasts naive_forecasts(const Problem& problem, const Partition& partition);

}  // namespace vnet
