#include "vnet/fit/prepare/plan_rows.hpp"

#include <fmt/format.h>

#include <tuple>

#include "vnet/data/dataset/positional_split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/features/cross_fitting.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/fit/prepare/training_summary.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet {
namespace {

RowWeights row_weights(const Table& table, const Partition& partition, const EncodingJob& job) {
  return {table,
          partition.truth,
          *job.preprocessing.objective,
          partition.split.train,
          job.spec.class_weight,
          job.format};
}

Router router_by_position(const Splitting& splitting, const Split& split, std::size_t folds) {
  std::vector<std::size_t> parts(splitting.table.rows, part::unused);
  const auto send = [&](const RowList& rows, std::size_t to) {
    for (const std::uint32_t row : rows) parts[row] = to;
  };
  send(split.test, part::test);
  send(split.validation, part::validation);
  std::size_t to = part::first_training;
  for (const RowList& fold :
       folds > 1 ? draw_folds(splitting, split.train, folds, "ensemble", "set ensemble to 1")
                 : std::vector<RowList>{split.train})
    send(fold, to++);
  return [parts](const Table&, Dataset&) { return parts; };
}

// Where members name their folds, others may yet join them on any.
std::size_t first_used_fold(const EncodingJob& job) {
  if (job.spec.ensemble == 1) return job.routing.folds;
  return names_folds(job.spec) ? 0 : fold_of(job.spec, 0);
}

PlanRows encode_in_memory(const Table& table, Partition partition, const Router& router,
                          const EncodingJob& job) {
  Split& split = partition.split;
  const RowWeights weights = row_weights(table, partition, job);
  const auto data = std::make_shared<Dataset>(
      encode_rows(table, std::move(partition.truth), Encoder(job.preprocessing), job.threads));
  data->facts = std::move(partition.facts);
  if (weights) {
    data->weights = xt::zeros<float>({table.rows, std::size_t{1}});
    for (const std::uint32_t row : split.train)
      data->weights(row, 0) = weights.of(table, data->truth, row);
  }

  const std::vector<std::size_t> parts = router(table, *data);
  const std::size_t folds = job.routing.folds;
  std::vector<MemberRows> by_fold(folds);
  for (std::size_t fold = first_used_fold(job); fold < folds; ++fold) {
    RowList own;
    std::ranges::copy_if(split.train, std::back_inserter(own), [&](std::uint32_t row) {
      return parts[row] == part::first_training + fold;
    });
    by_fold[fold] = {.train = {data, without(split.train, own)}, .validation = {data, own}};
  }
  return {.train = {data, std::move(split.train)},
          .validation = {data, std::move(split.validation)},
          .test = {data, std::move(split.test)},
          .folds = std::move(by_fold)};
}

PlanRows encode_to_disk(const TrainingTable& read, const Partition& partition, const Router& router,
                        const EncodingJob& job, Notes& notes) {
  const Spec& spec = job.spec;
  const std::size_t folds = job.routing.folds;
  const RowWeights weights = row_weights(read.table, partition, job);
  ScoringReader reader(
      spec.data.train.value(), job.preprocessing, spec.data,
      {.targets = true, .weights = true, .split_column = true, .conventions = read.conventions},
      notes);
  const Spooled spooled = spool_rows(reader,
                                     {.threads = job.threads,
                                      .router = router,
                                      .parts = part::first_training + folds,
                                      .with_facts = job.format != FileFormat::first,
                                      .weights = weights ? &weights : nullptr,
                                      .rows = read.table.subsample.file_rows / folds + 1,
                                      .chunks_at_once = 2 * spec.ensemble,
                                      .share = spec.ensemble == 1 ? job.share : Share{}},
                                     notes);
  const std::span training = std::span(spooled.parts).subspan(part::first_training);
  PlanRows rows{.train = rows_of(training),
                .validation = spooled.rows(part::validation),
                .test = spooled.rows(part::test),
                .folds = std::vector<MemberRows>(folds),
                .file_digest = spooled.digest};
  if (std::ranges::any_of(training, [](const SpoolPart& fold) { return fold.chunks.empty(); }) ||
      (spec.data.validation.share > 0 && !rows.validation) ||
      ((spec.data.test.share > 0 || partition.fold) && !rows.test)) {
    throw too_few_to_stream(read.table.source);
  }
  for (std::size_t fold = first_used_fold(job); fold < folds; ++fold) {
    std::vector<SpoolPart> others(training.begin(), training.end());
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(fold));
    rows.folds[fold] = {.train = rows_of(others), .validation = rows_of(training.subspan(fold, 1))};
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

void warn_about_missing_positives(const PlanRows& rows, const DataSpec& data,
                                  const Objective& objective, Notes& notes) {
  for (const auto& [held_out, share, name] :
       {std::tuple(rows.test, data.test.share, "test"),
        std::tuple(rows.validation, data.validation.share, "validation")}) {
    if (share == 0 || !lacks_positives(objective, held_out)) continue;
    notes.warn(
        fmt::format("no {0} row has the positive class, so its precision and recall are 0 whatever "
                    "the model does; enlarge data.{0}, or use more rows",
                    name));
  }
}

}  // namespace

void PlanRows::assign_to_members(const Spec& spec) {
  members.clear();
  for (std::size_t i = 0; i < spec.ensemble; ++i)
    members.push_back(spec.ensemble == 1 ? MemberRows{train, validation}
                                         : folds.at(fold_of(spec, i)));
}

Routing routing_for(const Problem& problem, const Partition& partition, const Spec& spec,
                    bool cross_fits, Notes& notes) {
  static_assert(fewest_folds >= cross_groups);
  const std::size_t folds = spec.ensemble == 1 && !cross_fits ? 1 : fold_count(spec);
  const Splitting splitting{problem.table->table, partition.truth, *problem.objective, spec.data,
                            spec.training.seed};
  if (partition.splitter) {
    const SplitRule rule =
        partition.splitter->rule_with_folds(splitting, folds, spec.ensemble > 1, notes);
    return {router_for(rule, spec.data), folds, rule};
  }
  if (!partition.stream_times)
    return {router_by_position(splitting, partition.split, folds), folds};
  return {StreamSplit(spec.data, spec.training.seed, *partition.stream_times, partition.fold, folds)
              .router(),
          folds};
}

PlanRows encode_plan_rows(const TrainingTable& read, Partition partition, const EncodingJob& job,
                          Notes& notes) {
  const bool scores_test_file = job.with_test && !partition.fold;
  const bool is_round = partition.fold.has_value();
  const RowsJob scored_file{.threads = job.threads, .with_facts = job.format != FileFormat::first};
  const Routing& routing = job.routing;
  const Encoder encoder(job.preprocessing);
  TrainingSummary summary(*job.preprocessing.objective);
  const Router router = job.target_fitting.cross_fitting(summary.counting(routing.router), encoder,
                                                         job.spec.ensemble > 1);
  PlanRows rows = read.table.subsample
                      ? encode_to_disk(read, partition, router, job, notes)
                      : encode_in_memory(read.table, std::move(partition), router, job);
  for (std::size_t fold = first_used_fold(job); fold < routing.folds; ++fold)
    rows.folds[fold] = job.target_fitting.for_member(rows.folds[fold], fold);
  rows.naive = summary.naive();
  if (routing.rule) rows.provenance = {*routing.rule, summary.trained()};

  const DataSpec& data = job.spec.data;
  if (!is_round) warn_about_missing_positives(rows, data, *job.preprocessing.objective, notes);
  if (data.validation.source)
    rows.validation =
        read_rows(*data.validation.source, job.preprocessing, data, scored_file, notes);
  if (data.test.source && scores_test_file)
    rows.test = read_rows(*data.test.source, job.preprocessing, data, scored_file, notes);
  if (!job.with_test) rows.test = {};
  rows.assign_to_members(job.spec);
  if (!job.spec.init_from)
    warn_about_untrained_classes(rows.train, *job.preprocessing.objective, notes);
  return rows;
}

}  // namespace vnet
