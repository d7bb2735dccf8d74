#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "vnet/core/stopwatch.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/fit/search/ensemble.hpp"
#include "vnet/fit/search/strategy.hpp"
#include "vnet/model/file/checkpoint.hpp"

namespace vnet {

struct CheckpointOptions {
  Path file;  ///< Empty for none.
  double every_seconds = 60;
  bool resume = false;
  bool keep = false;  ///< After the run has finished.

  [[nodiscard]] bool is_there() const;
  /// Whether to go on from the file. One that is not used is set aside, with the reason.
  [[nodiscard]] bool settle_earlier(const std::optional<std::string>& objection,
                                    Notes& notes) const;
  void remove_unless_kept() const;
};

/// One run's checkpoint file, from finding an earlier one to removing it at the end.
class Checkpoints {
 public:
  /// Reads an earlier checkpoint if the run is to resume. Changes nothing on disk. Only the
  /// leading rank ever touches the file.
  Checkpoints(CheckpointOptions options, Config config, Ranks& ranks);

  /// Prepares the run as the earlier checkpoint's was, if that fits it, and else afresh.
  [[nodiscard]] Prepared prepare(PrepareJob job, Notes& notes);

  /// For each proposal of the run. The first goes on from the earlier checkpoint, or sets it aside.
  /// Returns whether it went on. The proposal must outlive its training.
  bool start(const Proposal& proposal, Ensemble& ensemble, Notes& notes);
  void save_if_due(Ensemble& ensemble, Notes& notes);
  void save(Ensemble& ensemble, Notes& notes);
  /// Then it gets the final state too.
  [[nodiscard]] bool is_kept() const { return options_.keep; }
  /// Once the model is safely written.
  void clean_up() const { options_.remove_unless_kept(); }

 private:
  [[nodiscard]] std::optional<Prepared> prepare_as_earlier(PrepareJob job, Notes& notes);
  [[nodiscard]] Checkpoint heading_for(const Prepared& prepared, const Spec& spec,
                                       bool has_trials) const;

  CheckpointOptions options_;
  Config config_;
  Ranks* ranks_;
  std::optional<Checkpoint> earlier_;
  std::optional<std::string> objection_;  // to resuming from the file
  const Proposal* proposal_ = nullptr;
  // All but the members. Hashing the rows is spared to a short run, which never saves.
  std::optional<Checkpoint> heading_;
  Stopwatch since_saving_;
};

}  // namespace vnet
