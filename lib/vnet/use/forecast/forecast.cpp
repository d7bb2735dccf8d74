#include "vnet/use/forecast/forecast.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/use/predict/row_stream.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {
namespace {

// The keys come first, and then the time.
std::vector<std::size_t> written_features(const Panel& panel) {
  std::vector<std::size_t> features = panel.features();
  std::ranges::rotate(features, features.end() - std::ssize(panel.keys));
  return features;
}

RowFormat format_of_forecast(const ModelData& model, const PredictionFormat& columns,
                             const ForecastJob& job) {
  std::vector<std::string> kept;
  for (const std::size_t i : written_features(*model.preprocessing.panel()))
    kept.push_back(model.preprocessing.features[i].name);
  std::vector<std::string> names = columns.names();
  if (job.writes_bounds) std::ranges::move(columns.interval_names(), std::back_inserter(names));
  return {std::move(kept), names, job.style.rows};
}

}  // namespace

std::size_t forecast(const ModelData& model, const ForecastJob& job, const Device& device,
                     Notes& notes) {
  const std::vector<Feature>& features = model.preprocessing.features;
  const Panel& panel = *model.preprocessing.panel();
  const std::vector<double>& steps = job.rows.steps();
  const std::vector<double> factors =
      job.level ? conformal_quantiles(model, *job.level) : std::vector<double>();
  std::vector<double> values(features.size());
  std::vector<std::string> texts(features.size());
  // A file that lacks a row is refused before any line is written.
  for (std::size_t series = 0; series < panel.series.size(); ++series) {
    for (const double step : steps) job.rows.fill(series, step, values, texts);
  }

  const Encoder encoder(model.preprocessing);
  Runner runner(model, device);
  const PredictionFormat columns(model.targets(), job.style);
  const RowFormat format = format_of_forecast(model, columns, job);
  const std::vector<std::size_t> written = written_features(panel);
  const RowList rows = all_rows(steps.size());
  require_memory(
      static_cast<double>(3 * steps.size() * model.preprocessing.width() * sizeof(float)),
      "the forecast");
  Dataset data;
  data.inputs.resize({steps.size(), model.preprocessing.width()});
  RowText text = format.header();
  for (std::size_t series = 0; series < panel.series.size(); ++series) {
    std::vector<std::string> cells;
    for (const std::uint32_t row : rows) {
      job.rows.fill(series, steps[row], values, texts);
      encoder.encode_row(values, texts, {&data.inputs(row, 0), data.width()});
      for (const std::size_t i : written) cells.push_back(cell_text(features[i], values[i]));
    }
    const Predictions predictions = runner.predict(data, rows);
    const std::vector<Interval> bands = runner.intervals(data, rows, predictions, factors);
    SeriesForecast own{series};
    for (const std::uint32_t row : rows) {
      RowFormat::Row line = format.start_row(cells, row, text);
      columns.append({&predictions(row, 0), predictions.shape(1)}, line);
      if (job.writes_bounds)
        columns.append(std::span(bands).subspan(row * factors.size(), factors.size()), line);
      own.values.push_back(predictions(row, 0));
      if (job.level) own.bands.push_back(bands[row * factors.size()]);
    }
    job.write(std::exchange(text.text, {}));
    if (job.keep) job.keep(std::move(own));
  }
  note_escaped_cells(text.escaped, notes);
  return panel.series.size() * steps.size();
}

}  // namespace vnet
