#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/format.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/fit/search/search_space.hpp"
#include "vnet/fit/search/time_budget.hpp"
#include "vnet/fit/search/trial_log.hpp"

namespace vnet {

/// A seeded random search. Trials run in rounds of one for each rank, so that which are dropped,
/// and which is best, depends on no timing. No trial scores a test row or opens a test file.
class Tuner {
 public:
  struct Limits {
    std::size_t trials;
    Deadline
        deadline;  ///< The first trial is cut short to meet it, so that there is always a result.
  };
  struct Hooks {
    std::function<bool()> tick;  ///< False interrupts the search.
    std::function<void(std::size_t index)> trial_done;
  };
  struct Best {
    std::size_t index;
    Spec spec;  ///< Trains the same model again.
    Trained trained;
  };

  /// Resolves the config against its data. `log` and `notes` must outlive the tuner.
  Tuner(const Config& config, const std::optional<std::string>& metric, const Device& device,
        TrialLog& log, Notes& notes, Ranks& ranks);

  /// Returns nothing if it was interrupted.
  [[nodiscard]] std::optional<Best> run(const Limits& limits, const Hooks& hooks);

  /// Of the config as it is.
  [[nodiscard]] Plan& plan() { return base_; }
  /// The name of the score by which trials are ranked, such as `val_log_loss`.
  [[nodiscard]] const std::string& score_name() const { return score_name_; }
  [[nodiscard]] TrialValues values(std::size_t index) const;

 private:
  struct Outcome {
    Trial trial;
    std::optional<Best> model{};
  };

  /// Plans the config as it is, and returns the identity of the search.
  RunIdentity prepare(const Config& given, const std::optional<std::string>& metric);
  [[nodiscard]] Plan plan_for(const Config& config);
  [[nodiscard]] Plan plan_trial(std::size_t index);
  [[nodiscard]] std::optional<Outcome> attempt(std::size_t index, std::span<const Trial> rivals,
                                               const std::function<bool()>& tick,
                                               const Deadline& deadline = {});
  [[nodiscard]] bool is_better(double a, double b) const;
  [[nodiscard]] bool lags_behind(std::span<const Trial> earlier_trials, std::size_t rung,
                                 double score) const;
  [[nodiscard]] std::optional<std::size_t> best_index() const;

  Device device_;
  Ranks* ranks_;
  TrialLog* log_;
  Notes notes_;
  std::uint64_t seed_;
  FileFormat format_ = FileFormat::current;
  SharedTable table_;
  std::vector<Requirement> gates_;
  Plan base_;
  Config resolved_;
  Search search_;
  std::string score_name_;
};

}  // namespace vnet
