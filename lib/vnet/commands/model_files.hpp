#pragma once

#include "vnet/commands/run.hpp"
#include "vnet/fit/search/checkpoints.hpp"
#include "vnet/fit/search/deadline.hpp"

namespace vnet::commands {

/// Where a model goes that failed a gate.
[[nodiscard]] Path rejected_path(const Path& model);

/// The request's time budget, which starts now.
[[nodiscard]] inline Deadline deadline_of(const SearchRequest& request) {
  return {.clock = {}, .seconds = request.time_budget.value_or(HUGE_VAL)};
}

/// Where `train` and `tune` leave their work. A path is empty if nothing goes there.
struct ModelFiles {
  Path model;
  Path rejected;
  std::optional<Path> config;  ///< Gets a config that trains the model of a search again.
  CheckpointOptions checkpoint;
  bool may_be_rejected;

  /// Tells the run of all that it reads, and of these outputs.
  ModelFiles(const SearchRequest& request, const Spec& spec, bool is_tuning, Run& run);

  /// Writes the model with its config.
  void write(const Model& trained, Spec spec, Notes& notes) const;
  /// Says that `what` was interrupted, and where its checkpoint is if it has one.
  [[nodiscard]] Interrupted interruption(const std::string& what, bool has_checkpoint) const;
};

/// Refuses a run that would leave some training rows without an out-of-fold prediction.
void require_all_folds(const Prepared& prepared);
void write_out_of_fold(const Path& file, const Trained& trained);

}  // namespace vnet::commands
