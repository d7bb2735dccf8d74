#include "vnet/use/predict/prediction.hpp"

#include <fmt/format.h>

#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/model/objective/output_choice.hpp"
#include "vnet/use/inference.hpp"
#include "vnet/use/predict/row_stream.hpp"

namespace vnet {

namespace {

// For each row, the names of its unusual columns.
std::vector<std::string> name_unusual(const Table& table, const Encoder& encoder) {
  std::vector<std::string> names(table.rows);
  std::vector<bool> is_named;  // A list is named once, however many of its parts are unusual.
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Feature& feature = encoder.preprocessing().features[i];
    const std::vector<double> values = encoder.values_of(i, *columns[i], all_rows(table.rows));
    if (feature.part.index == 0) is_named.assign(table.rows, false);
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (is_named[row] || !feature.finds_unusual(values[row])) continue;
      names[row] += (names[row].empty() ? "" : ";") + feature.column_name();
      is_named[row] = true;
    }
  }
  return names;
}

Inference::Extras extras_for(const ModelData& model, const PredictionJob& job) {
  Inference::Extras extras{.hidden = job.has_hidden};
  if (job.interval) extras.band_factors = conformal_quantiles(model, *job.interval);
  if (job.has_derivatives)
    extras.differentiated = differentiated_outputs(model.targets(), job.differentiated);
  return extras;
}

std::vector<std::string> names_of(const PredictionFormat& columns, const ModelData& model,
                                  const PredictionJob& job, const Inference::Extras& extras) {
  std::vector<std::string> all = columns.names();
  if (job.interval) std::ranges::move(columns.interval_names(), std::back_inserter(all));
  if (job.flags_unusual) all.emplace_back("unusual");
  for (const std::size_t output : extras.differentiated) {
    for (const std::size_t i : differentiable_features(model.preprocessing))
      all.push_back(derivative_prefix(model.targets(), output) +
                    model.preprocessing.features[i].name);
  }
  const std::size_t hidden = job.has_hidden ? hidden_width(model) : 0;
  for (std::size_t i = 1; i <= hidden; ++i) all.push_back(fmt::format("h_{}", i));
  return all;
}

void append_internals(const Inference::Answers& answers, std::size_t index, RowFormat::Row& row) {
  for (const Predictions& derivatives : answers.derivatives) {
    for (const double slope : std::span(&derivatives(index, 0), derivatives.shape(1)))
      std::isnan(slope) ? row.gap() : row.number(slope, true);
  }
  for (std::size_t i = 0; i < answers.hidden.shape(1); ++i)
    row.number(answers.hidden(index, i), true);
}

// Several workers each hold the lines of a whole block until it is their turn. One alone can write
// them as they come.
std::size_t workers_for_lines(const Inference& inference, std::size_t columns) {
  constexpr double bytes_for_a_column = 2e6;  // A block may have 100,000 rows.
  const double room = memory_limit() / 2 / (bytes_for_a_column * static_cast<double>(columns));
  return static_cast<std::size_t>(std::clamp(room, 1.0, static_cast<double>(inference.workers())));
}

// What one block gives.
struct Lines {
  RowText output;
  UnusualValues unusual;
  std::size_t refused = 0;
};

}  // namespace

std::size_t predict(const ModelData& model, const PredictionJob& job, const Device& device,
                    const std::function<void(std::string_view)>& write, Notes& notes) {
  const Inference::Extras extras = extras_for(model, job);
  const std::size_t bounded = extras.band_factors.size();
  Inference inference(model, device);
  RowStream stream(inference, job, notes);
  const PredictionFormat columns(model.targets(), job.style);
  const std::vector<std::string> names = names_of(columns, model, job, extras);
  const RowFormat format(stream.reader().copied_names(), names, job.style.rows);
  const std::size_t workers = workers_for_lines(inference, names.size());

  // The header waits for the first rows, so that a file refused at once leaves no output.
  Lines all{format.header(), {}};
  const auto flush = [&](std::string_view text) {
    write(std::exchange(all.output.text, {}));
    write(text);
  };
  const auto append_rows = [&](const Block& block, RowText& output) {
    const auto unusual = job.flags_unusual ? name_unusual(block.table, inference.encoder())
                                           : std::vector<std::string>();
    const auto append_slice = [&](std::size_t first, const Inference::Answers& answers) {
      if (workers == 1 && first > 0) flush(std::exchange(output.text, {}));
      for (std::size_t i = 0; i < answers.predictions.shape(0); ++i) {
        RowFormat::Row row = format.start_row(block.copied, first + i, output);
        columns.append(answers.of(i), row);
        columns.append(std::span(answers.intervals).subspan(i * bounded, bounded), row);
        if (job.flags_unusual) row.text(unusual[first + i]);
        append_internals(answers, i, row);
      }
    };
    inference.answer_in_slices(block.table, extras, append_slice);
  };
  const auto work = [&](Block& block) {
    Lines lines;
    lines.refused = stream.answer(block, lines.unusual, lines.output,
                                  [&](const Block& rows) { append_rows(rows, lines.output); });
    return lines;
  };
  const auto take = [&](const Lines& lines) {
    flush(lines.output.text);
    all.refused += lines.refused;
    all.output.escaped += lines.output.escaped;
    all.unusual.add(lines.unusual);
  };
  inference.stream(stream.reader(), work, take, workers);
  stream.conclude(all.unusual, all.refused, all.output.escaped, notes);
  return all.unusual.rows;
}

}  // namespace vnet
