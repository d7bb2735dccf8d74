#pragma once

#include "vnet/fit/prepare/partition.hpp"
#include "vnet/fit/prepare/request.hpp"

namespace vnet {

struct PreprocessingJob {
  const Request& request;
  const Spec& spec;  ///< With its layers and its loss.
  const Problem& problem;
  const Partition& partition;
  std::size_t threads;
};

/// The fan-in of a network that starts with no Embedding.
[[nodiscard]] std::size_t count_plain_inputs(const Problem& problem, const Partition& partition);

/// Fitted to the training rows, or else the parent's. Text models and target encodings need the
/// folds, and are left to TargetFitting.
[[nodiscard]] Preprocessing fit_preprocessing(const PreprocessingJob& job, Notes& notes);

}  // namespace vnet
