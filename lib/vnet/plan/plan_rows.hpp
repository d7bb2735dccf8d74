#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnet/dataset/rows.hpp"
#include "vnet/dataset/split.hpp"
#include "vnet/features/training_table.hpp"
#include "vnet/plan/problem.hpp"

namespace vnet {

// How a plan gets its rows: from the whole table in memory or, if the table is only a sample of its
// file, by reading the file again into a spool.

/// Which of a table's rows go where.
struct Partition {
  Truth truth;
  Split split;                ///< Statistics may be fitted on `split.train` only.
  std::size_t training_rows;  ///< In the whole file; an estimate if the table is a sample.
  std::optional<Fold> fold;
  std::optional<std::vector<double>> stream_times{};  ///< If the table is a sample.
};

[[nodiscard]] Partition partition_rows(const Problem& problem, std::uint64_t seed,
                                       std::optional<Fold> fold, Notes& notes);

struct PlanRows {
  Rows train, validation, test;
  std::vector<MemberRows> members{};
  std::optional<std::string> file_digest{};  ///< Of all rows, if they are not in memory to hash.
};

struct EncodingJob {
  const Spec& spec;
  const Preprocessing& preprocessing;
  std::size_t threads;
  Share share;
  bool with_test;
};

[[nodiscard]] PlanRows encode_plan_rows(const TrainingTable& read, Partition partition,
                                        const EncodingJob& job, Notes& notes);

}  // namespace vnet
