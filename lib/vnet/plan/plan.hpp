#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/dataset/dataset.hpp"
#include "vnet/dataset/split.hpp"
#include "vnet/features/preprocessing.hpp"
#include "vnet/features/training_table.hpp"
#include "vnet/model/checkpoint.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/train/ensemble.hpp"

namespace vnet {

/// A config resolved against its data: all is checked, read and built, and nothing is trained.
struct Plan {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;  ///< Until one is fitted.
  Rows train, validation, test;
  Members members;
  std::vector<MemberRows> member_rows;
  std::optional<RunIdentity> identity;  ///< Once it was needed.

  // If the training file is on disk.
  std::optional<std::vector<double>> stream_times;
  std::string spool_digest;

  std::vector<LeftOut> left_out;
  std::string task_reason;  ///< Why the task is what it is.
  double load_seconds = 0;
};

/// A training file that is read once for several plans, which must choose the same columns.
using SharedTable = std::shared_ptr<const TrainingTable>;

struct PlanOptions {
  Ranks* ranks = &alone();  ///< That will train it together.
  SharedTable* shared = nullptr;
  std::optional<Fold> fold{};
  bool without_test =
      false;  ///< Test rows are still set aside, but not scored, nor their file read.
  Extent extent = Extent::whole;  ///< What is tried first.
};

/// `seed` is used if the config has none.
[[nodiscard]] Plan make_plan(const Config& config, std::uint64_t seed, std::size_t threads,
                             Notes& notes, const PlanOptions& options = {});

}  // namespace vnet
