#pragma once

#include <memory>

#include "vnet/fit/blend.hpp"
#include "vnet/fit/finish/out_of_fold.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/model.hpp"

namespace vnet {

/// How the training of a model's networks went.
struct RunFacts {
  std::vector<Epoch> history{};
  double rows_per_second = 0;
  std::uint64_t resumed_from_step = 0;
  std::string simd{};
  std::size_t threads = 1;
};

struct Trained {
  Model model;
  SharedPrepared prepared;
  Spec spec;              ///< Trains the same model again.
  Scores scores{};        ///< Of the saved weights: `train_loss`, `val_accuracy`, ...
  Estimates estimates{};  ///< Of the test rows, or else the validation rows or the folds.
  std::optional<Verdict> unmet_goal{};     ///< Of the threshold.
  std::vector<std::size_t> best_epochs{};  ///< For each member, if early stopping chose one.
  RunFacts run{};
  std::shared_ptr<const OutOfFold> out_of_fold{};  ///< Null for a lone network.
};

/// Makes a model of a blend whose members are all trained. Its calibration, threshold, intervals
/// and scores all come from the members' out-of-fold outputs, and from the held-out rows.
[[nodiscard]] Trained finish(const SharedPrepared& prepared, const Blend& blend,
                             const Device& device, Notes& notes);

}  // namespace vnet
