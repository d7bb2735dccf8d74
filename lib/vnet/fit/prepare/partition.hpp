#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vnet/core/format.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/splitter.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/fit/prepare/problem.hpp"

namespace vnet {

struct PartitionJob {
  std::uint64_t seed;
  FileFormat format;
  std::optional<Fold> fold;
  const ModelData* parent;  ///< That training starts from, if any.
  std::size_t threads;
};

/// Which of a table's rows go where.
struct Partition {
  Truth truth;
  std::vector<RowFacts> facts{};
  Split split{};                  ///< Statistics may be fitted on `split.train` only.
  std::size_t training_rows = 0;  ///< In the whole file; an estimate if the table is a sample.
  std::optional<Fold> fold{};
  /// Absent if rows are held out by position: in format 1, and after a model that was trained so.
  std::optional<Splitter> splitter{};
  std::optional<std::vector<double>> stream_times{};  ///< By position, if the table is a sample.
};

[[nodiscard]] Partition partition_rows(const Problem& problem, const PartitionJob& job,
                                       Notes& notes);

}  // namespace vnet
