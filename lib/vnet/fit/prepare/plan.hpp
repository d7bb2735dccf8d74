#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/format.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/features/training_table.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/fit/prepare/plan_rows.hpp"
#include "vnet/fit/prepare/problem.hpp"
#include "vnet/spec/config.hpp"

namespace vnet {

/// A config resolved against its data: all is checked, read and built, and nothing is trained.
struct Plan {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;  ///< Until one is fitted.
  PlanRows rows;
  Members members;
  std::optional<std::vector<double>> stream_times;
  std::vector<LeftOut> left_out;
  std::string task_reason;                ///< Why the task is what it is.
  std::vector<Interval> target_ranges{};  ///< Of a regression, in all rows.
  FileFormat format = FileFormat::current;
  double load_seconds = 0;
  std::optional<RunIdentity> identity{};  ///< Once it was needed.
  /// If a default recipe made the spec, the digest of what the config gave itself.
  std::optional<std::string> request{};
  /// Whether the members are only candidates, among which training has yet to choose.
  bool is_on_trial = false;
  std::vector<MemberSpec> settings{};  ///< All that a time budget could try.
  /// For each member, or for none: its state, if it was trained as a candidate.
  std::vector<std::optional<Snapshot>> finished{};

  /// For a plan whose members name their folds: replaces them by others, with fresh weights.
  void set_members(std::vector<MemberSpec> others);

  [[nodiscard]] const Objective& objective() const { return *preprocessing.objective; }
};

struct PlanOptions {
  Share share{};  ///< Of a lone network's rows on disk, if several processes will train it.
  SharedTable* shared = nullptr;
  std::optional<Fold> fold{};
  /// Test rows are still set aside, but not scored, nor their file read.
  bool without_test = false;
  Extent extent = Extent::whole;            ///< What is tried first.
  const DataColumns* columns = nullptr;     ///< In place of `data.train`.
  FileFormat format = FileFormat::current;  ///< Of the checkpoint that the run will resume.
  const ResolvedRecipe* recipe = nullptr;   ///< Of that checkpoint.
  bool may_hold_trials = true;
};

/// `seed` is used if the config has none.
[[nodiscard]] Plan make_plan(const Config& config, std::uint64_t seed, std::size_t threads,
                             Notes& notes, const PlanOptions& options = {});

}  // namespace vnet
