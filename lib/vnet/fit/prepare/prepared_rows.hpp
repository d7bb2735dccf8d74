#pragma once

#include "vnet/core/share.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/fit/prepare/partition.hpp"
#include "vnet/fit/prepare/series_fitting.hpp"
#include "vnet/fit/prepare/target_fitting.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {

// How a run gets its rows: from the whole table in memory or, if the table is only a sample of its
// file, by reading the file again into a spool.

struct PreparedRows {
  Rows train, validation, test;
  std::vector<MemberRows> folds{};  ///< Of an ensemble. One that no member can have stays empty.
  Provenance provenance{};
  Naive naive{};
  std::uint64_t source_digest = 0;  ///< See TrainingSummary.
  std::optional<std::string>
      spool_digest{};  ///< Of all encoded rows, if they are not in memory to hash.

  /// For each of the spec's members.
  [[nodiscard]] std::vector<MemberRows> of_members(const Spec& spec) const;
};

struct EncodingJob {
  const Spec& spec;
  const Preprocessing& preprocessing;
  const SplitRule& rule;
  const TargetFitting& target_fitting;
  const SeriesFitting& series;
  std::size_t threads;
  Share share;
  bool with_test;
  bool tries_rates = false;  ///< Then even a lone network gets the rows of all folds.
};

[[nodiscard]] PreparedRows prepare_rows(const TrainingTable& read, Partition partition,
                                        const EncodingJob& job, Notes& notes);

}  // namespace vnet
