#include "vnet/fit/prepare/partition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/target_review.hpp"

namespace vnet {

Partition partition_rows(const Problem& problem, const PartitionJob& job, Notes& notes) {
  const Table& table = problem.table->table;
  const bool case_sensitive = problem.data.cells.case_sensitive;
  Partition partition{.truth = read_truth(table, problem.targets, case_sensitive),
                      .fold = job.fold};
  Notes told_for_the_whole_file;
  RowList rows =
      rows_with_targets(table, partition.truth, table.subsample ? told_for_the_whole_file : notes);
  partition.has_extreme_targets =
      review_targets(problem.targets, table, partition.truth, rows, notes);
  if (table.subsample)
    std::erase_if(rows, [&](std::uint32_t row) { return !table.subsample.is_drawn[row]; });

  const Splitting splitting{table, partition.truth, problem.targets, problem.data, job.seed};
  partition.facts = facts_of(table, case_sensitive, job.threads);
  if (job.rule != nullptr) {
    const std::vector<std::size_t> parts =
        Router(*job.rule, problem.data).parts_of(table, partition.truth, partition.facts);
    for (const std::uint32_t row : rows) partition.split.add(row, parts[row]);
  } else {
    std::optional<Parent> parent;
    if (job.parent != nullptr && job.parent->provenance)
      parent.emplace(
          Parent{*job.parent->provenance, job.parent->spec.data.split, job.parent->spec.ensemble});
    partition.split =
        partition.splitter
            .emplace(splitting, std::move(rows), partition.facts, job.fold, parent, notes)
            .split();
  }
  for (std::size_t i = 0; i < partition.truth.shape(1) && partition.truth.shape(1) > 1; ++i) {
    if (rows_having(partition.truth, i, partition.split.train).empty())
      throw Error(Failure::file,
                  fmt::format("{}: the target {} is missing in every training row", table.source,
                              quote(problem.targets.columns[i].name)),
                  "take it out of data.target, and put it in data.ignore");
  }
  partition.training_rows = partition.split.train.size();
  if (!table.subsample) return partition;

  const auto drawn = static_cast<std::size_t>(std::ranges::count(table.subsample.is_drawn, true));
  partition.training_rows = partition.training_rows * table.subsample.file_rows / drawn;
  return partition;
}

}  // namespace vnet
