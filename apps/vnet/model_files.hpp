#pragma once

#include "vnet/fit/finish/finish.hpp"
#include "vnet/fit/search/checkpoints.hpp"

#include "arguments.hpp"

namespace vnet::app {

/// Where a model goes that failed a gate.
[[nodiscard]] Path rejected_path(const Path& model);

/// Where `train` and `tune` leave their work.
struct ModelFiles {
  Path model;
  Path rejected;
  std::optional<Path> config;  ///< That trains the model of a search again.
  CheckpointOptions checkpoint;
  bool may_be_rejected;

  /// Refuses paths that cannot be written, or that the run reads.
  ModelFiles(const Arguments& arguments, const Spec& spec, bool is_tuning);

  /// The model with its config.
  void write(const Trained& trained, const Spec& spec, Notes& notes) const;
};

}  // namespace vnet::app
