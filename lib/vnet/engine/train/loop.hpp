#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/engine/train/augmenter.hpp"
#include "vnet/engine/train/batches.hpp"
#include "vnet/engine/train/epoch.hpp"
#include "vnet/engine/train/optimizer.hpp"
#include "vnet/engine/train/pass.hpp"
#include "vnet/engine/train/thread_choice.hpp"

namespace vnet {

/// The best value that a figure has had, and how long ago.
struct BestScore {
  std::optional<double> best;
  std::size_t epoch = 0;
  std::size_t stalled = 0;  ///< Epochs since then.

  /// Returns whether `value` is a new best, by more than `margin`.
  bool offer(double value, bool higher_is_better, double margin, std::size_t at_epoch);
  /// Counts from this epoch if `value` is worse than the best by at most the share `tolerance`.
  bool tolerate(double value, bool higher_is_better, double tolerance, std::size_t at_epoch);
};

/// Where a run stands. The order of rows and the dropout masks follow from the seed and the step,
/// so this and the tensors are all that resuming needs.
struct LoopState {
  std::uint64_t step = 0;
  double epoch_loss = 0;  ///< Summed over the rows of the unfinished epoch.
  double epoch_seconds = 0;
  std::vector<Epoch> history;
  BestScore plateau;
  std::size_t plateau_cuts = 0;
  BestScore stopping;
  bool stopped_early = false;
};

struct Snapshot {
  LoopState state;
  Tensors tensors{};  ///< Parameters and the optimizer's moments.
  Tensors average{};  ///< The parameters' running average.
  Tensors best{};     ///< The parameters of early stopping's best epoch.
};

/// How the weights did on rows that they do not train on. Where a figure is absent, the training
/// loss stands in.
struct Validation {
  Scores scores;
  std::optional<double> loss{};      ///< For the plateau schedule.
  std::optional<double> stopping{};  ///< For early stopping.
  bool higher_is_better = false;     ///< Of that one.
};

/// The error of a run that diverged. `how` says when, and what showed it.
[[nodiscard]] Error divergence(const OptimizerOptions& optimizer, const std::string& how);

/// The one training loop.
class Loop {
 public:
  struct Hooks {
    /// Scores the parameters as they are after an epoch.
    std::function<Validation()> validate{};
    /// Called every few milliseconds, where a snapshot may be taken. False interrupts the run.
    std::function<bool()> tick{};
  };

  /// The network must be built, and it and the back end must outlive the loop.
  Loop(Sequential& network, Backend& backend, TrainingOptions options, const Feed& feed);

  /// Trains to the end, or until it is interrupted.
  void run(const Hooks& hooks);
  [[nodiscard]] bool done() const {
    return epochs_done() >= length_.epochs || state_.stopped_early;
  }

  /// One batch, which must not cross the end of an epoch. In memory, it allocates nothing.
  void step();

  [[nodiscard]] const LoopState& state() const { return state_; }
  [[nodiscard]] RunLength length() const { return length_; }
  /// The mean loss of the unfinished epoch's rows so far.
  [[nodiscard]] double running_loss() const;
  /// The weights that are scored and kept: their running average, if there is one.
  [[nodiscard]] Parameters& result() { return average_ ? *average_ : parameters_; }

  [[nodiscard]] Snapshot snapshot() const;
  /// Tensors that the snapshot lacks stay as they are.
  void restore(Snapshot snapshot);
  /// After `run`: goes back to early stopping's best epoch, and copies the parameters out.
  void finish();

 private:
  void fit_exactly();
  void run_burst();
  void end_epoch(const Hooks& hooks);
  void check_plateau_and_stopping(const Epoch& epoch, const Validation& validation);
  [[nodiscard]] double rate_at(std::uint64_t step) const;
  [[nodiscard]] std::size_t epochs_done() const { return state_.history.size(); }
  [[noreturn]] void diverge(std::uint64_t step, const std::string& symptom) const;

  TrainingOptions options_;
  Sequential* network_;
  Ranks* ranks_;
  std::size_t rows_;
  Batches batches_;
  RunLength length_;
  std::size_t burst_steps_;
  ThreadChoice threads_;
  Parameters parameters_;
  std::optional<Parameters> average_;
  std::vector<Operation> averaging_;
  Pass pass_;
  std::optional<Augmenter> augmenter_;

  LoopState state_;
  Tensors best_;
};

}  // namespace vnet
