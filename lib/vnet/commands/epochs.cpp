#include "vnet/commands/epochs.hpp"

#include <nlohmann/json.hpp>

#include <cerrno>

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
  for (const Epoch& epoch : history) log(epoch);
}

void EpochReporter::log(const Epoch& epoch) {
  if (!log_ || !log_path_) return;
  const std::string line = compact_json(write_epoch(epoch)) + '\n';
  if (!log_.write(line)) throw file_error("write", *log_path_, errno);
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
