#include "vnet/use/predict/prediction.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/use/intervals.hpp"
#include "vnet/use/predict/row_stream.hpp"
#include "vnet/use/runner.hpp"
#include "vnet/model/metrics/scorer.hpp"

namespace vnet {

namespace {

struct Worker {
  Block block;
  // Loaded with the worker's first block, if it ever gets one.
  std::optional<Runner> runner;
  std::optional<IntervalRunner> spread;
  UnusualValues unusual;
  RowText output;
  std::size_t refused = 0;
};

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

// From a block's cells to its lines of output.
class BlockPredictor {
 public:
  BlockPredictor(const ModelData& model, const PredictionJob& job, std::vector<double> stretches,
                 RowStream& stream)
      : model_(model),
        job_(job),
        stream_(stream),
        stretches_(std::move(stretches)),
        columns_(model.objective(), job.style),
        format_(stream.reader().copied_names(), names(), job.style.rows) {}

  [[nodiscard]] RowText header() const { return format_.header(); }

  void work(Worker& worker, const Device& device) const {
    Runner& runner = worker.runner ? *worker.runner : worker.runner.emplace(model_, device);
    worker.output.text.clear();
    worker.output.escaped = 0;
    worker.unusual = {};
    worker.refused =
        stream_.answer(worker.block, worker.unusual, worker.output,
                       [&](const Block& block) { append_rows(block, runner, worker); });
  }

 private:
  void append_rows(const Block& block, Runner& runner, Worker& worker) const {
    const Table& table = block.table;
    const Dataset data = encode_inputs(table, stream_.reader().encoder(), 1);
    const RowList rows = all_rows(table.rows);
    const Predictions predictions = runner.predict(data, rows);
    std::vector<Interval> intervals;
    if (job_.interval)
      intervals = (worker.spread ? *worker.spread : worker.spread.emplace(model_))
                      .intervals(data, rows, predictions, stretches_);
    const auto unusual = job_.flags_unusual ? name_unusual(table, stream_.reader().encoder())
                                            : std::vector<std::string>();

    for (const std::size_t i : rows) {
      RowFormat::Row row = format_.start_row(block.copied, i, worker.output);
      columns_.append(std::span(&predictions(i, 0), predictions.shape(1)), row);
      columns_.append(std::span(intervals).subspan(i * stretches_.size(), stretches_.size()), row);
      if (job_.flags_unusual) row.text(unusual[i]);
    }
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all = columns_.names();
    if (job_.interval) std::ranges::move(columns_.interval_names(), std::back_inserter(all));
    if (job_.flags_unusual) all.emplace_back("unusual");
    return all;
  }

  const ModelData& model_;
  const PredictionJob& job_;
  RowStream& stream_;
  std::vector<double> stretches_;
  PredictionFormat columns_;
  RowFormat format_;
};

}  // namespace

std::size_t predict(const ModelData& model, const PredictionJob& job, const Device& device,
                    const std::function<void(std::string_view)>& write, Notes& notes) {
  std::vector<double> stretches =
      job.interval ? stretches_for(model, *job.interval) : std::vector<double>();
  RowStream stream(model, job, notes);
  const BlockPredictor predictor(model, job, std::move(stretches), stream);

  // Other back ends have threads of their own.
  const bool by_blocks = device.backend == BackendKind::cpu;
  std::vector<Worker> workers(by_blocks ? threads_for_streaming(device.usable_threads()) : 1);

  // The header waits for the first block, so that a file refused at once leaves no output.
  RowText header = predictor.header();
  std::size_t refused = 0;
  std::size_t escaped = header.escaped;
  UnusualValues unusual;
  const auto finish = [&](std::size_t index) {
    const Worker& worker = workers[index];
    write(std::exchange(header.text, {}));
    write(worker.output.text);
    refused += worker.refused;
    escaped += worker.output.escaped;
    unusual.add(worker.unusual);
  };
  run_in_order(workers.size(),
               {[&](std::size_t index) { return stream.reader().take(workers[index].block); },
                [&](std::size_t index) {
                  predictor.work(workers[index], by_blocks ? Device{.threads = 1} : device);
                },
                finish, [&](std::size_t index) { return workers[index].block.is_awaited; }});

  stream.conclude(unusual, refused, escaped, notes);
  return unusual.rows;
}

}  // namespace vnet
