#include "vnet/report/forecast_report.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "vnet/report/cards.hpp"
#include "vnet/report/chart.hpp"
#include "vnet/report/html.hpp"

namespace vnet {
namespace {

double size_of_forecast(const SeriesForecast& forecast) {
  return std::abs(std::accumulate(forecast.values.begin(), forecast.values.end(), 0.0));
}

// The first target of one series, or the sum over all. Rows that share a step count by their mean,
// as a forecast is of one row.
std::vector<Point> past_points(const History& history, std::size_t series, double from,
                               const Clock& clock) {
  std::map<std::pair<double, std::size_t>, RunningMean> means;
  for (std::size_t row = 0; row < history.rows.steps.size(); ++row) {
    const std::size_t own = history.rows.series[row];
    if ((series == SIZE_MAX || series == own) && history.rows.steps[row] >= from &&
        !std::isnan(history.truth(row, 0)))
      means[{history.rows.steps[row], own}].add(history.truth(row, 0), 1);
  }
  std::vector<Point> points;
  for (const auto& [place, mean] : means) {
    const double time = clock.time_of(place.first);
    if (points.empty() || points.back().x != time) points.push_back({time, 0});
    points.back().y += mean.value;
  }
  return points;
}

}  // namespace

void ForecastReport::add(SeriesForecast forecast) {
  constexpr std::size_t most_shown = 8;
  total_.values.resize(forecast.values.size());
  total_.bands.resize(forecast.bands.size(), {0, 0});
  std::ranges::transform(total_.values, forecast.values, total_.values.begin(), std::plus{});
  std::ranges::transform(
      total_.bands, forecast.bands, total_.bands.begin(),
      [](Interval sum, Interval own) { return Interval{sum.low + own.low, sum.high + own.high}; });
  const auto place = std::ranges::upper_bound(largest_, size_of_forecast(forecast), std::greater{},
                                              size_of_forecast);
  largest_.insert(place, std::move(forecast));
  if (largest_.size() > most_shown) largest_.pop_back();
}

std::string ForecastReport::card(const SeriesForecast& forecast, std::string_view title,
                                 std::string_view caption) const {
  const Panel& panel = *model_->preprocessing.panel();
  const Clock& clock = panel.clock();
  const Feature& time = model_->preprocessing.features[panel.time];
  Series line{
      "forecast", {}, steps_.size() == 1 ? Series::Style::marked_line : Series::Style::line};
  Series band{"", {}, Series::Style::band};
  for (std::size_t i = 0; i < steps_.size(); ++i)
    line.points.push_back({clock.time_of(steps_[i]), forecast.values[i]});
  for (std::size_t i = 0; i < forecast.bands.size(); ++i)
    band.points.push_back({line.points[i].x, forecast.bands[i].high});
  for (std::size_t i = forecast.bands.size(); i-- > 0;)
    band.points.push_back({line.points[i].x, forecast.bands[i].low});
  Chart chart{.x_label = time.name,
              .y_label = model_->targets().columns.front().name,
              .series = {band, line},
              .x_is_date = time.is_time()};
  if (history_ != nullptr) {
    constexpr double horizons_of_past = 4;
    const double from = steps_.front() - horizons_of_past * (steps_.back() - steps_.front() + 3);
    chart.series.push_back({"past", past_points(*history_, forecast.series, from, clock)});
  }
  return html::card(title, draw(chart), caption);
}

std::string ForecastReport::page(const std::string& model_name, std::optional<double> level,
                                 const Notes& notes) const {
  const Panel& panel = *model_->preprocessing.panel();
  const std::string about = fmt::format(
      "The next {} of {} series.{}{}", counted(steps_.size(), "step"),
      with_commas(panel.series.size()),
      level ? fmt::format(" A series' band should hold {:g}% of its values.", 100 * *level) : "",
      history_ != nullptr ? ""
                          : " The model holds no rows; --history adds the past to these charts.");
  const bool has_several = panel.series.size() > 1;
  const std::string total =
      card(total_, has_several ? "All series together" : "Forecast",
           has_several && level ? "The band is the sum of the series' bands. It is too wide as far "
                                  "as their errors cancel."
                                : "");
  std::string cards;
  for (const SeriesForecast& one : largest_) {
    if (has_several)
      cards += card(one, html::name(series_name(model_->preprocessing, one.series), 60), "");
  }
  return html::page("vnet forecast: " + model_name,
                    page_header(model_name, {}, about, {}) +
                        html::section("Forecast", total + notes_cards(notes)) +
                        html::section("The largest series", cards));
}

}  // namespace vnet
