#pragma once

#include <functional>

#include "vnet/fit/search/strategy.hpp"
#include "vnet/fit/strategies/search_space.hpp"
#include "vnet/fit/strategies/trial_log.hpp"

namespace vnet {

struct TuningJob {
  std::optional<std::string> metric;
  std::size_t trials;
  Deadline deadline;
  std::size_t threads;
  Ranks* ranks;
  std::function<void(std::size_t index)> trial_done;
  const DataColumns* columns = nullptr;  ///< Rows in memory, in place of `data.train`.
};

/// A seeded random search. Trials run in rounds of one for each rank, so that which are dropped,
/// and which is best, depends on no timing. No trial scores a test row or opens a test file.
class Tuner final : public Strategy {
 public:
  /// Resolves the config against its data. `log` and `notes` must outlive the tuner.
  Tuner(const Config& config, TuningJob job, TrialLog& log, Notes& notes);

  [[nodiscard]] std::optional<Proposal> propose() override;
  void learn(const Outcome& outcome) override;
  [[nodiscard]] std::string score_name() const override { return score_name_; }
  void epoch_done(const Epoch& epoch) override;
  [[nodiscard]] bool goes_on(double seconds_to_go) const override;

  /// Whether the trials hold out a series' latest rows, which the config does not.
  [[nodiscard]] bool borrows_latest_rows() const { return borrows_latest_rows_; }
  /// The config as it is.
  [[nodiscard]] const Prepared& base() const { return base_; }
  [[nodiscard]] TrialValues values(std::size_t index) const;
  /// Among the trials of all ranks, and of the run that this one resumes.
  [[nodiscard]] std::optional<std::size_t> best_index() const;

 private:
  // The trial that this rank is training.
  struct Running {
    std::size_t index, epochs;
    Trial trial{};
    BestScore record{};
  };

  [[nodiscard]] Prepared prepare_config(const Config& config);
  [[nodiscard]] SharedPrepared prepare_trial(std::size_t index);
  void end_round(const std::optional<Trial>& own);
  [[nodiscard]] bool is_better(double a, double b) const;
  [[nodiscard]] bool lags_behind(std::size_t rung, double score) const;
  [[nodiscard]] bool has_time() const { return !best_index() || job_.deadline.left() > 0; }

  TuningJob job_;
  TrialLog* log_;
  Notes* notes_;
  std::uint64_t seed_;
  SharedTable table_;
  Prepared base_;
  Config resolved_;
  Search search_;
  std::string score_name_;
  std::optional<Running> running_;
  std::optional<std::size_t> in_hand_;  // the trial whose model the search holds
  bool has_ended_ = false;
  bool borrows_latest_rows_ = false;
};

}  // namespace vnet
