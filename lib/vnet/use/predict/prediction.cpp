#include "vnet/use/predict/prediction.hpp"

#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/use/inference.hpp"
#include "vnet/use/predict/row_stream.hpp"

namespace vnet {

namespace {

// For each row, the names of its unusual columns.
std::vector<std::string> name_unusual(const Table& table, const Encoder& encoder) {
  std::vector<std::string> names(table.rows);
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Feature& feature = encoder.preprocessing().features[i];
    const std::vector<double> values = encoder.values_of(i, *columns[i], all_rows(table.rows));
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (feature.finds_unusual(values[row]))
        names[row] += (names[row].empty() ? "" : ";") + feature.name;
    }
  }
  return names;
}

std::vector<std::string> names_of(const PredictionFormat& columns, const PredictionJob& job) {
  std::vector<std::string> all = columns.names();
  if (job.interval) std::ranges::move(columns.interval_names(), std::back_inserter(all));
  if (job.flags_unusual) all.emplace_back("unusual");
  return all;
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
  const std::vector<double> stretches =
      job.interval ? stretches_for(model, *job.interval) : std::vector<double>();
  Inference inference(model, device);
  RowStream stream(inference, job, notes);
  const PredictionFormat columns(model.targets(), job.style);
  const RowFormat format(stream.reader().copied_names(), names_of(columns, job), job.style.rows);

  const auto append_rows = [&](const Block& block, RowText& output) {
    const Inference::Answers answers = inference.answer(block.table, stretches);
    const auto unusual = job.flags_unusual ? name_unusual(block.table, inference.encoder())
                                           : std::vector<std::string>();
    for (std::size_t i = 0; i < block.table.rows; ++i) {
      RowFormat::Row row = format.start_row(block.copied, i, output);
      columns.append(answers.of(i), row);
      columns.append(std::span(answers.intervals).subspan(i * stretches.size(), stretches.size()),
                     row);
      if (job.flags_unusual) row.text(unusual[i]);
    }
  };
  const auto work = [&](Block& block) {
    Lines lines;
    lines.refused = stream.answer(block, lines.unusual, lines.output,
                                  [&](const Block& rows) { append_rows(rows, lines.output); });
    return lines;
  };
  // The header waits for the first block, so that a file refused at once leaves no output.
  Lines all{format.header(), {}};
  inference.stream(stream.reader(), work, [&](const Lines& lines) {
    write(std::exchange(all.output.text, {}));
    write(lines.output.text);
    all.refused += lines.refused;
    all.output.escaped += lines.output.escaped;
    all.unusual.add(lines.unusual);
  });
  stream.conclude(all.unusual, all.refused, all.output.escaped, notes);
  return all.unusual.rows;
}

}  // namespace vnet
