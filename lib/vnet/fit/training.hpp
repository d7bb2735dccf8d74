#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/model.hpp"
#include "vnet/fit/search/checkpoints.hpp"

namespace vnet {

/// Whoever shows a run's progress. Any part may be empty.
struct Callbacks {
  std::function<void(const Ensemble&)> started{};
  /// Several times a second. False interrupts the run, which then writes a checkpoint.
  std::function<bool(const Ensemble&)> tick{};
  std::function<void(const Epoch&)> epoch_done{};
  /// Takes the place of the others while the members are on trial.
  std::function<bool(const Ensemble&)> trial_tick{};
};

struct Trained {
  Model model;
  Scores scores;        ///< Of the saved weights: `train_loss`, `val_accuracy`, ...
  Estimates estimates;  ///< Of the test rows, or else the validation rows or the folds.
  std::vector<Epoch> history;
  std::vector<std::size_t> best_epochs;  ///< For each member, if early stopping chose one.
  double rows_per_second = 0;
  std::uint64_t resumed_from_step = 0;
  std::string simd;
  std::size_t threads = 1;
};

/// Returns nothing if a callback interrupted the run. Every rank gets the whole result.
[[nodiscard]] std::optional<Trained> train(Plan& plan, const Device& device,
                                           Checkpoints& checkpoints, const Callbacks& callbacks,
                                           Notes& notes, Ranks& ranks = alone());

/// Only chooses the members of a plan that is on trial.
void hold_trials(Plan& plan, const Device& device, Notes& notes);

/// The plan's members, ready to train.
[[nodiscard]] Ensemble ensemble_for(Plan& plan, const Device& device, Share share = {});

}  // namespace vnet
