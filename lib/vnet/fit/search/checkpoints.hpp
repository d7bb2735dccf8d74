#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "vnet/core/format.hpp"
#include "vnet/core/stopwatch.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/fit/prepare/plan.hpp"
#include "vnet/fit/search/ensemble.hpp"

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
  explicit Checkpoints(CheckpointOptions options, Ranks& ranks = alone());

  /// The seed that an earlier checkpoint was trained with.
  [[nodiscard]] std::optional<std::uint64_t> seed() const;

  /// Makes the run's plan: in the earlier checkpoint's format and with its recipe if that one fits
  /// it, and else afresh.
  [[nodiscard]] Plan plan_with(
      const std::function<Plan(FileFormat, const ResolvedRecipe*)>& make) const;

  /// Continues from the earlier checkpoint if it fits, and else sets it aside. Returns which.
  /// `plan` must outlive this.
  bool start(Plan& plan, Ensemble& ensemble, Notes& notes);
  void save_if_due(Ensemble& ensemble);
  void save(Ensemble& ensemble);
  /// When the last epoch is done: a file to keep gets the final state.
  void save_final(Ensemble& ensemble);
  /// Once the model is safely written.
  void clean_up() const;

 private:
  [[nodiscard]] static std::optional<std::string> objection_to(const Checkpoint& checkpoint,
                                                               Plan& plan);

  CheckpointOptions options_;
  Ranks* ranks_;
  std::optional<Checkpoint> earlier_;
  std::string unreadable_;  // why there is no `earlier_`
  Plan* plan_ = nullptr;

  Stopwatch since_saving_;
};

}  // namespace vnet
