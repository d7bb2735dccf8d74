#include "vnet/plan/plan_rows.hpp"

#include "vnet/dataset/spooling.hpp"

namespace vnet {
namespace {

std::size_t fold_count(const Spec& spec) {
  // With as few folds as members, each of two would see only half of the rows.
  constexpr std::size_t fewest_folds = 5;
  return spec.ensemble == 1 ? 1 : std::max(spec.ensemble, fewest_folds);
}

RowWeights row_weights(const Table& table, const Partition& partition, const EncodingJob& job) {
  return {table, partition.truth, *job.preprocessing.objective, partition.split.train,
          job.spec.class_weight};
}

PlanRows encode_in_memory(const Table& table, Partition partition, const EncodingJob& job) {
  const Spec& spec = job.spec;
  Split& split = partition.split;
  const RowWeights weights = row_weights(table, partition, job);
  const auto data = std::make_shared<Dataset>(
      encode_rows(table, std::move(partition.truth), Encoder(job.preprocessing), job.threads));
  if (weights) {
    data->weights = xt::zeros<float>({table.rows, std::size_t{1}});
    for (const std::uint32_t row : split.train)
      data->weights(row, 0) = weights.of(table, data->truth, row);
  }
  std::vector<MemberRows> members;
  if (spec.ensemble > 1) {
    const std::vector<RowList> folds = draw_folds(
        {table, data->truth, *job.preprocessing.objective, spec.data, spec.training.seed},
        split.train, fold_count(spec), "ensemble", "set ensemble to 1");
    for (const RowList& fold : std::span(folds).last(spec.ensemble))
      members.push_back({.train = {data, without(split.train, fold)}, .validation = {data, fold}});
  }
  return {.train = {data, std::move(split.train)},
          .validation = {data, std::move(split.validation)},
          .test = {data, std::move(split.test)},
          .members = std::move(members)};
}

PlanRows encode_to_disk(const TrainingTable& read, const Partition& partition,
                        const EncodingJob& job, Notes& notes) {
  const Spec& spec = job.spec;
  const std::size_t folds = fold_count(spec);
  const StreamSplit split(spec.data, spec.training.seed, partition.stream_times.value(),
                          partition.fold, folds);
  const RowWeights weights = row_weights(read.table, partition, job);
  ScoringReader reader(spec.data.train.value(), job.preprocessing, spec.data,
                       {.targets = true, .training_columns = true, .conventions = read.conventions},
                       notes);
  const Spooled spooled = spool_rows(reader,
                                     {.threads = job.threads,
                                      .split = &split,
                                      .weights = weights ? &weights : nullptr,
                                      .rows = read.table.subsample.file_rows / folds + 1,
                                      .chunks_at_once = 2 * spec.ensemble,
                                      .share = spec.ensemble == 1 ? job.share : Share{}},
                                     notes);
  const std::span training = std::span(spooled.parts).subspan(StreamSplit::first_training);
  PlanRows rows{.train = rows_of(training),
                .validation = spooled.rows(StreamSplit::validation),
                .test = spooled.rows(StreamSplit::test),
                .file_digest = spooled.digest};
  if (std::ranges::any_of(training, [](const SpoolPart& part) { return part.chunks.empty(); }) ||
      (spec.data.validation.share > 0 && !rows.validation) ||
      ((spec.data.test.share > 0 || partition.fold) && !rows.test)) {
    throw too_few_to_stream(read.table.source);
  }
  for (std::size_t fold = folds - spec.ensemble; fold < folds && folds > 1; ++fold) {
    std::vector<SpoolPart> others(training.begin(), training.end());
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(fold));
    rows.members.push_back(
        {.train = rows_of(others), .validation = rows_of(training.subspan(fold, 1))});
  }
  return rows;
}

void warn_about_untrained_classes(const Rows& train, const Objective& objective, Notes& notes) {
  const std::vector<std::size_t> counts = train->count_strata(objective);
  std::vector<std::string> absent;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) absent.push_back(objective.targets().classes[i]);
  }
  if (!absent.empty())
    notes.warn("no training row has the class " + quote_list(absent) + ", so it cannot be learned");
}

}  // namespace

Partition partition_rows(const Problem& problem, std::uint64_t seed, std::optional<Fold> fold,
                         Notes& notes) {
  const Table& table = problem.table->table;
  Truth truth = problem.objective->read_truth(table, problem.data.cells.case_sensitive);
  if (!table.subsample) {
    const RowList rows = rows_with_targets(table, truth, notes);
    const Splitting splitting{table, truth, *problem.objective, problem.data, seed};
    Split split = fold ? split_for_fold(splitting, rows, *fold) : split_rows(splitting, rows);
    const std::size_t training_rows = split.train.size();
    return {.truth = std::move(truth),
            .split = std::move(split),
            .training_rows = training_rows,
            .fold = fold};
  }
  Notes told_for_the_whole_file;
  const std::vector<double> times = times_of_sample(table, problem.data);
  const Split split =
      StreamSplit(problem.data, seed, times, fold)
          .split_sample(table, rows_with_targets(table, truth, told_for_the_whole_file));
  if (split.train.empty()) throw too_few_to_stream(table.source);
  const auto drawn = static_cast<std::size_t>(std::ranges::count(table.subsample.is_drawn, true));
  return {.truth = std::move(truth),
          .split = split,
          .training_rows = split.train.size() * table.subsample.file_rows / drawn,
          .fold = fold,
          .stream_times = times};
}

PlanRows encode_plan_rows(const TrainingTable& read, Partition partition, const EncodingJob& job,
                          Notes& notes) {
  const bool scores_test_file = job.with_test && !partition.fold;
  PlanRows rows = read.table.subsample ? encode_to_disk(read, partition, job, notes)
                                       : encode_in_memory(read.table, std::move(partition), job);
  const DataSpec& data = job.spec.data;
  if (data.validation.source)
    rows.validation =
        read_rows(*data.validation.source, job.preprocessing, data, job.threads, notes);
  if (data.test.source && scores_test_file)
    rows.test = read_rows(*data.test.source, job.preprocessing, data, job.threads, notes);
  if (!job.with_test) rows.test = {};
  if (job.spec.ensemble == 1) rows.members = {{rows.train, rows.validation}};
  if (!job.spec.init_from)
    warn_about_untrained_classes(rows.train, *job.preprocessing.objective, notes);
  return rows;
}

}  // namespace vnet
