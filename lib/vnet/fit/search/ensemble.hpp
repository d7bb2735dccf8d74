#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vnet/engine/train/loop.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// How far a run is. Of an ensemble, `loss` is a mean, and the counts are totals.
struct TrainingProgress {
  double share = 0;  ///< Of the work, if no more members stop early.
  double loss = 0;
  std::uint64_t steps = 0;
  double rows = 0;
};

/// Trains a model's members side by side, each in a Loop and on a back end of its own. No member's
/// result depends on the others, or on how they share the threads.
class Ensemble {
 public:
  struct Hooks {
    /// Called several times a second, while no member runs. False interrupts the run.
    std::function<bool()> tick;
    std::function<void(const Epoch&)> epoch_done{};
    /// After each round, to `adopt` what other processes have done.
    std::function<void()> exchange{};
  };
  enum class Parts : std::uint8_t { state, state_and_tensors };
  /// `prepared` must outlive the ensemble. Of several members, it trains only those of `share`.
  Ensemble(const Prepared& prepared, const Spec& spec, const Device& device, Share share);
  Ensemble(const Ensemble&) = delete;
  Ensemble& operator=(const Ensemble&) = delete;
  ~Ensemble();

  /// Returns false if it was interrupted.
  bool run(const Hooks& hooks);
  /// After `run`: leaves each member's best weights in its network.
  void finish();
  /// The mean over the members. One that has stopped goes on counting with its last epoch.
  [[nodiscard]] const std::vector<Epoch>& history() const { return history_; }
  [[nodiscard]] TrainingProgress progress() const;
  /// The most that a member may run.
  [[nodiscard]] std::size_t epochs() const;
  /// Over the epochs of the history, counting the rows of every member.
  [[nodiscard]] double rows_per_second() const;
  [[nodiscard]] std::size_t size() const { return members_.size(); }
  /// Of the scores of the rows that judge the members.
  [[nodiscard]] const char* held_out_prefix() const { return held_out_prefix_; }
  [[nodiscard]] const Loop& loop(std::size_t member) const;
  /// After `finish`: a member's weights, and its outputs for its own fold.
  [[nodiscard]] Tensors weights(std::size_t member) { return networks_[member].state_dict(); }
  [[nodiscard]] Array out_of_fold_outputs(std::size_t member);
  /// The first member's; all are of one kind.
  [[nodiscard]] const Backend& backend() const;
  [[nodiscard]] std::size_t threads() const;

  [[nodiscard]] Snapshot snapshot(std::size_t member, Parts parts) const;
  /// The most that the snapshots of all members take.
  [[nodiscard]] double snapshot_bytes() const;
  void adopt(std::size_t member, Snapshot snapshot);
  /// Before `run`.
  void restore(std::vector<Snapshot> snapshots);

 private:
  struct Member;

  void run_round();
  void extend_history(const std::function<void(const Epoch&)>& epoch_done);

  Members networks_;
  const char* held_out_prefix_;
  Share share_;
  std::size_t side_by_side_;
  std::vector<std::unique_ptr<Member>> members_;
  std::vector<Epoch> history_;
  double history_rows_ = 0;
  double history_seconds_ = 0;
};

}  // namespace vnet
