#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vnet/use/forecast/forecast.hpp"
#include "vnet/use/forecast/history.hpp"

namespace vnet {

/// A page with the forecast of the total and of the largest series. It keeps only what it draws.
class ForecastReport {
 public:
  /// The arguments must outlive it. `history` may be null, and the page then shows no past.
  ForecastReport(const ModelData& model, std::span<const double> steps, const History* history)
      : model_(&model), steps_(steps), history_(history) {}

  void add(SeriesForecast forecast);
  [[nodiscard]] std::string page(const std::string& model_name, std::optional<double> level,
                                 const Notes& notes) const;

 private:
  [[nodiscard]] std::string card(const SeriesForecast& forecast, std::string_view title,
                                 std::string_view caption) const;

  const ModelData* model_;
  std::span<const double> steps_;
  const History* history_;
  SeriesForecast total_{SIZE_MAX};
  std::vector<SeriesForecast> largest_;
};

}  // namespace vnet
