#include "vnet/fit/prepare/partition.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "vnet/data/dataset/splitter.hpp"
#include "vnet/data/dataset/positional_split.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/stream_split.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

void split_by_position(const Splitting& splitting, const RowList& rows, const PartitionJob& job,
                       Partition& partition, Notes& notes) {
  const Table& table = splitting.table;
  if (table.subsample) {
    const std::vector<double>& times =
        partition.stream_times.emplace(times_of_sample(table, splitting.data));
    partition.split =
        StreamSplit(splitting.data, job.seed, times, job.fold).split_sample(table, rows);
  } else {
    partition.split =
        job.fold ? split_for_fold(splitting, rows, *job.fold) : split_rows(splitting, rows);
  }
  const Split& split = partition.split;
  if (job.parent == nullptr || (split.test.empty() && split.validation.empty())) return;
  if (job.parent->spec.seed != job.seed ||
      !were_fitted_to(job.parent->preprocessing, table, split.train)) {
    notes.finding(
        "the model of init_from does not record its training rows, so some held-out rows may be "
        "among them; for a sure score, give data.test a file of rows that it has not seen");
  }
}

}  // namespace

Partition partition_rows(const Problem& problem, const PartitionJob& job, Notes& notes) {
  const Table& table = problem.table->table;
  const bool case_sensitive = problem.data.cells.case_sensitive;
  Partition partition{.truth = problem.objective->read_truth(table, case_sensitive),
                      .fold = job.fold};
  Notes told_for_the_whole_file;
  RowList rows =
      rows_with_targets(table, partition.truth, table.subsample ? told_for_the_whole_file : notes);
  problem.objective->review(table, partition.truth, rows, notes);
  if (table.subsample)
    std::erase_if(rows, [&](std::uint32_t row) { return !table.subsample.is_drawn[row]; });

  const Splitting splitting{table, partition.truth, *problem.objective, problem.data, job.seed};
  if (job.format != FileFormat::first)
    partition.facts = facts_of(table, case_sensitive, job.threads);
  if (job.format == FileFormat::first || (job.parent != nullptr && !job.parent->provenance)) {
    split_by_position(splitting, rows, job, partition, notes);
  } else {
    std::optional<Parent> parent;
    if (job.parent != nullptr)
      parent.emplace(Parent{job.parent->provenance.value(), job.parent->spec.data.split});
    partition.split =
        partition.splitter
            .emplace(splitting, std::move(rows), partition.facts, job.fold, parent, notes)
            .split();
  }

  partition.training_rows = partition.split.train.size();
  if (!table.subsample) return partition;
  if (partition.split.train.empty()) throw too_few_to_stream(table.source);
  const auto drawn = static_cast<std::size_t>(std::ranges::count(table.subsample.is_drawn, true));
  partition.training_rows = partition.training_rows * table.subsample.file_rows / drawn;
  return partition;
}

}  // namespace vnet
