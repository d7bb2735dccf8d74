#include "vnet/predict/prediction.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/features/scoring_reader.hpp"
#include "vnet/predict/runner.hpp"
#include "vnet/train/scorer.hpp"

namespace vnet {
namespace {

struct Worker {
  Block block;
  std::optional<Runner> runner;  // loaded with the worker's first block, if it ever gets one
  UnusualValues unusual;
  PredictionText output;
};

}  // namespace

std::size_t predict(const ModelData& model, const PredictionJob& job, const Device& device,
                    const std::function<void(std::string_view)>& write, Notes& notes) {
  const Preprocessing& preprocessing = model.preprocessing;
  ScoringReader reader(job.source, preprocessing, job.data,
                       {.copied = job.keep, .bad_cells = job.bad_cells}, notes);
  std::vector<std::string> kept;
  for (const std::size_t position : reader.copied_positions())
    kept.push_back(reader.heading().names[position]);
  const PredictionFormat format(model.objective(), kept, job.style);

  // Other back ends have threads of their own.
  const bool by_blocks = device.backend == BackendKind::cpu;
  std::vector<Worker> workers(by_blocks ? threads_for_streaming(device.usable_threads()) : 1);
  const auto work = [&](std::size_t index) {
    Worker& worker = workers[index];
    Runner& runner = worker.runner
                         ? *worker.runner
                         : worker.runner.emplace(model, by_blocks ? Device{.threads = 1} : device);
    worker.unusual = reader.finish(worker.block);
    const Table& table = worker.block.table;
    const Predictions predictions =
        runner.predict(encode_inputs(table, reader.encoder(), 1), all_rows(table.rows));
    worker.output.text.clear();
    worker.output.escaped = 0;
    format.append_rows(predictions, worker.block.copied, worker.output);
  };

  // The header waits for the first block, so that a file refused at once leaves no output.
  PredictionText header = format.header();
  std::size_t rows = 0;
  std::size_t escaped = header.escaped;
  UnusualValues unusual;
  const auto finish = [&](std::size_t index) {
    const Worker& worker = workers[index];
    write(std::exchange(header.text, {}));
    write(worker.output.text);
    rows += worker.block.table.rows;
    escaped += worker.output.escaped;
    unusual.add(worker.unusual);
  };
  run_in_order(
      workers.size(),
      {[&](std::size_t index) { return reader.take(workers[index].block); }, work, finish});

  unusual.report(reader.heading().source, preprocessing, notes);
  if (rows == 0) notes.warn(reader.heading().source + " has no rows of data");
  if (escaped > 0) {
    notes.warn(counted(escaped, "cell") +
               " that a spreadsheet would run as a formula got a leading "
               "apostrophe; --no-escape or --format jsonl gives the exact text");
  }
  return rows;
}

}  // namespace vnet
