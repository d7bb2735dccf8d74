#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/use/forecast/future_rows.hpp"
#include "vnet/use/predict/prediction_format.hpp"

namespace vnet {

/// The first target's forecast for one series, step by step.
struct SeriesForecast {
  std::size_t series;
  std::vector<double> values{};
  std::vector<Interval> bands{};  ///< This is empty without a level.
};

struct ForecastJob {
  const FutureRows& rows;
  PredictionStyle style;
  std::optional<double> level;
  bool writes_bounds;
  std::function<void(std::string_view)> write;  ///< It gets the lines of a few series at a time.
  std::function<void(SeriesForecast)> keep{};
};

/// Writes the keys, the time and the prediction for each step of each series. Returns the count of
/// those rows.
std::size_t forecast(const ModelData& model, const ForecastJob& job, const Device& device,
                     Notes& notes);

}  // namespace vnet
