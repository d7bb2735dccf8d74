#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/format.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/core/share.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/features/training_table.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/fit/prepare/partition.hpp"
#include "vnet/fit/prepare/problem.hpp"
#include "vnet/fit/prepare/target_fitting.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

// How a plan gets its rows: from the whole table in memory or, if the table is only a sample of its
// file, by reading the file again into a spool.

struct PlanRows {
  Rows train, validation, test;
  std::vector<MemberRows> members{};
  std::vector<MemberRows> folds{};  ///< Of an ensemble. One that no member can have stays empty.
  std::optional<std::string> file_digest{};  ///< Of all rows, if they are not in memory to hash.
  std::optional<Provenance> provenance{};
  Naive naive{};

  /// Gives each of the spec's members its rows.
  void assign_to_members(const Spec& spec);
};

/// How the rows of the whole file find their parts.
struct Routing {
  Router router;
  std::size_t folds;  ///< Of the training rows.
  std::optional<SplitRule> rule{};
};

/// `cross_fits` asks for folds even for a lone network.
[[nodiscard]] Routing routing_for(const Problem& problem, const Partition& partition,
                                  const Spec& spec, bool cross_fits, Notes& notes);

struct EncodingJob {
  const Spec& spec;
  const Preprocessing& preprocessing;
  const Routing& routing;
  const TargetFitting& target_fitting;
  std::size_t threads;
  Share share;
  bool with_test;
  FileFormat format;
};

[[nodiscard]] PlanRows encode_plan_rows(const TrainingTable& read, Partition partition,
                                        const EncodingJob& job, Notes& notes);

}  // namespace vnet
