#include "vnet/commands/epochs.hpp"

#include <nlohmann/json.hpp>

#include <cerrno>

#include "vnet/data/io/csv/writer.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/metrics/registry.hpp"

namespace vnet::commands {

void EpochReporter::start(const Ensemble& ensemble) {
  ensemble_ = &ensemble;
  at_start_ = ensemble.progress();
  clock_ = {};
  log_all(ensemble.history());
}

void EpochReporter::log_all(std::span<const Epoch> history) {
  if (!log_path_) return;
  log_ = open_to_write(*log_path_);
  log_columns_.clear();
  for (const Epoch& epoch : history) log(epoch);
}

std::string EpochReporter::table_row(const Json& epoch, char separator) {
  std::string header;
  std::string row;
  if (log_columns_.empty()) {
    for (const auto& entry : epoch.items()) {
      log_columns_.push_back(entry.key());
      header += csv::as_cell(entry.key(), separator) + separator;
    }
    header.back() = '\n';
  }
  for (const std::string& column : log_columns_) {
    const std::string cell = compact_json(epoch.value(column, Json()));
    row += (cell == "null" ? "" : cell) + separator;
  }
  row.back() = '\n';
  return header + row;
}

void EpochReporter::log(const Epoch& epoch) {
  if (!log_ || !log_path_) return;
  const Path& path = *log_path_;
  const Json json = write_epoch(epoch);
  const std::string format = format_extension(path);
  const std::string line = format == ".csv"   ? table_row(json, ',')
                           : format == ".tsv" ? table_row(json, '\t')
                                              : compact_json(json) + '\n';
  if (!log_.write(line)) throw file_error("write", path, errno);
}

Progress EpochReporter::progress_at(std::size_t epoch, double loss, double rate) const {
  const double done = ensemble_->progress().share;
  const double left =
      done > at_start_.share ? (1 - done) * clock_.seconds() / (done - at_start_.share) : 0;
  const std::size_t epochs = ensemble_->epochs();
  return {"training", done, {{"loss", loss}}, std::min(epoch, epochs), epochs, rate, left};
}

void EpochReporter::tick() const {
  const TrainingProgress now = ensemble_->progress();
  caller_->progress(progress_at(ensemble_->history().size() + 1, now.loss,
                                (now.rows - at_start_.rows) / clock_.seconds()));
}

void EpochReporter::epoch_done(const Epoch& epoch) {
  log(epoch);
  Progress progress = progress_at(epoch.number, epoch.loss, ensemble_->rows_per_second());
  // The scores get the names that they have in the result.
  for (const auto& [name, value] : epoch.validation)
    progress.scores.emplace_back(ensemble_->held_out_prefix() + ScoreName(name).base, value);
  caller_->epoch_done(progress);
}

}  // namespace vnet::commands
