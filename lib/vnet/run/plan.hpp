#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset.hpp"
#include "vnet/data/preprocessing.hpp"
#include "vnet/data/training_table.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/train/team.hpp"

namespace vnet {

/// A config resolved against its data: all is checked, read and built, and nothing is trained.
struct Plan {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;  ///< Until one is fitted.
  Samples train, validation, test;
  Members members;
  std::vector<MemberRows> member_rows;

  std::vector<LeftOut> left_out;
  std::string task_reason;  ///< Why the task is what it is.
  double load_seconds = 0;
};

/// One round of a cross-validation, whose fold takes the place of the test rows.
struct Fold {
  std::size_t index, count;
};

/// A training file that is read once for several plans, which must choose the same columns.
using SharedTable = std::shared_ptr<const TrainingTable>;

/// For the commands that train many times.
struct PlanOptions {
  SharedTable* shared = nullptr;
  std::optional<Fold> fold{};
  bool without_test =
      false;  ///< Test rows are still set aside, but not scored, nor their file read.
};

/// `seed` is used if the config has none.
[[nodiscard]] Plan make_plan(const Config& config, std::uint64_t seed, std::size_t threads,
                             Notes& notes, const PlanOptions& options = {});

}  // namespace vnet
