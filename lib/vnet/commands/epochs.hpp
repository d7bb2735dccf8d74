#pragma once

#include "vnet/commands/caller.hpp"
#include "vnet/core/files.hpp"
#include "vnet/core/stopwatch.hpp"
#include "vnet/fit/search/ensemble.hpp"

namespace vnet::commands {

/// Reports the training of a model's own networks to the caller, and to the `--log` file.
class EpochReporter {
 public:
  EpochReporter(Caller& caller, std::optional<Path> log)
      : caller_(&caller), log_path_(std::move(log)) {}

  /// The ensemble must outlive the calls of `tick` and `epoch_done`.
  void start(const Ensemble& ensemble);
  void tick() const;
  void epoch_done(const Epoch& epoch);
  /// Starts the log anew with these epochs, as a resumed or a finished run needs.
  void log_all(std::span<const Epoch> history);

 private:
  void log(const Epoch& epoch);
  /// The first row comes with the header.
  [[nodiscard]] std::string table_row(const Json& epoch, char separator);
  [[nodiscard]] Progress progress_at(std::size_t epoch, double loss, double rate) const;

  Caller* caller_;
  std::optional<Path> log_path_;
  os::File log_;
  std::vector<std::string> log_columns_;  // Of a log that is a table, once its header is written.
  const Ensemble* ensemble_ = nullptr;
  TrainingProgress at_start_;
  Stopwatch clock_;
};

}  // namespace vnet::commands
