#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/splitter.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/fit/prepare/problem.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

struct PartitionJob {
  std::uint64_t seed;

  std::optional<Fold> fold;
  const ModelData* parent;  ///< That training starts from, if any.
  std::size_t threads;
  const SplitRule* rule = nullptr;  ///< To follow, in place of fitting one.
};

/// Which of a table's rows go where.
struct Partition {
  Truth truth;
  std::vector<RowFacts> facts{};
  Split split{};                  ///< Statistics may be fitted on `split.train` only.
  std::size_t training_rows = 0;  ///< In the whole file; an estimate if the table is a sample.
  std::optional<Fold> fold{};
  std::optional<Splitter> splitter{};  ///< Absent if the rule was given.
  bool has_extreme_targets = false;
};

[[nodiscard]] Partition partition_rows(const Problem& problem, const PartitionJob& job,
                                       Notes& notes);

}  // namespace vnet
