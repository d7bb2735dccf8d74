#include "vnet/fit/prepare/prepared_rows.hpp"

#include <fmt/format.h>

#include <tuple>

#include "vnet/data/dataset/overlap_check.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/features/cross_fitting.hpp"
#include "vnet/fit/prepare/training_summary.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet {
namespace {

RowWeights row_weights(const Table& table, const Partition& partition, const EncodingJob& job) {
  return {table, partition.truth, job.preprocessing.targets, partition.split.train,
          job.spec.class_weight};
}

// Where members name their folds, others may yet join them on any.
std::size_t first_used_fold(const EncodingJob& job) {
  if (job.spec.ensemble == 1) return job.tries_rates ? 0 : job.rule.fold_count();
  return names_folds(job.spec) ? 0 : members_of(job.spec).front().fold;
}

PreparedRows encode_in_memory(const Table& table, Partition partition, const BlockStep& step,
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

  const std::vector<std::size_t> parts = step(table, *data);
  const std::vector<SeriesFitting::Copy> copies =
      job.series.restate(*data, job.preprocessing, split);
  const std::size_t folds = job.rule.fold_count();
  std::vector<MemberRows> by_fold(folds);
  for (std::size_t fold = first_used_fold(job); fold < folds; ++fold) {
    RowList own;
    std::ranges::copy_if(split.train, std::back_inserter(own), [&](std::uint32_t row) {
      return parts[row] == part::first_training + fold;
    });
    RowList others = without(split.train, own);
    for (std::size_t i = 0; i < copies.size(); ++i) {
      const bool is_own = parts[copies[i].of_row] == part::first_training + fold;
      if (!is_own || copies[i].can_validate)
        (is_own ? own : others).push_back(static_cast<std::uint32_t>(table.rows + i));
    }
    by_fold[fold] = {.train = {data, std::move(others)}, .validation = {data, std::move(own)}};
  }
  return {.train = {data, std::move(split.train)},
          .validation = {data, std::move(split.validation)},
          .test = {data, std::move(split.test)},
          .folds = std::move(by_fold)};
}

PreparedRows encode_to_disk(const TrainingTable& read, const Partition& partition,
                            const BlockStep& step, const EncodingJob& job, Notes& notes) {
  const Spec& spec = job.spec;
  const std::size_t folds = job.rule.fold_count();
  const RowWeights weights = row_weights(read.table, partition, job);
  ScoringReader reader(
      spec.data.train.value(), Encoder(job.preprocessing), spec.data,
      {.targets = true, .weights = true, .split_column = true, .bad_cells = BadCells::stray_words},
      notes);
  const Spooled spooled = spool_rows(reader,
                                     {.threads = job.threads,
                                      .step = step,
                                      .parts = part::first_training + folds,
                                      .weights = weights ? &weights : nullptr,
                                      .rows = read.table.subsample.file_rows / folds + 1,
                                      .chunks_at_once = 2 * spec.ensemble,
                                      .share = spec.ensemble == 1 ? job.share : Share{}},
                                     notes);
  for (const auto& [column, count] : spooled.unusual.bad_cells)
    notes.notice({Topic::reading, column},
                 fmt::format("column {} has a stray word in {}, which is read as a gap",
                             quote(column), counted(count, "more row")));
  const std::span training = std::span(spooled.parts).subspan(part::first_training);
  PreparedRows rows{.train = rows_of(training),
                    .validation = spooled.rows(part::validation),
                    .test = spooled.rows(part::test),
                    .folds = std::vector<MemberRows>(folds),
                    .spool_digest = spooled.digest};
  if (std::ranges::any_of(training, [](const SpoolPart& fold) { return fold.chunks.empty(); }) ||
      (spec.data.validation.share > 0 && !rows.validation) ||
      ((spec.data.test.share > 0 || partition.fold) && !rows.test)) {
    throw Error(Failure::file, read.table.source + " has changed since its first reading",
                "train on a copy that nothing writes to");
  }
  for (std::size_t fold = first_used_fold(job); fold < folds; ++fold) {
    std::vector<SpoolPart> others(training.begin(), training.end());
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(fold));
    rows.folds[fold] = {.train = rows_of(others), .validation = rows_of(training.subspan(fold, 1))};
  }
  return rows;
}

void warn_about_untrained_classes(const Rows& train, const Targets& targets, Notes& notes) {
  const std::vector<std::size_t> counts = train->count_strata(targets);
  std::vector<std::string> absent;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) absent.push_back(targets.classes[i]);
  }
  if (!absent.empty())
    notes.warn({Topic::rare_classes},
               "no training row has the class " + quote_list(absent) + ", so it cannot be learned");
}

void note_missing_positives(const PreparedRows& rows, const DataSpec& data, const Targets& targets,
                            Notes& notes) {
  for (const auto& [held_out, share, name] :
       {std::tuple(rows.test, data.test.share, "test"),
        std::tuple(rows.validation, data.validation.share, "validation")}) {
    if (share == 0 || !lacks_positives(targets, held_out)) continue;
    notes.caveat(
        {Topic::rare_classes},
        fmt::format(
            "no {0} row has the positive class, so precision and recall are undefined there; "
            "a larger data.{0} would have some",
            name));
  }
}

// A member is judged only on rows that the weights it starts from have never trained on.
MemberRows without_inherited(MemberRows fold, const EncodingJob& job) {
  if (!job.rule.inherited || job.rule.keeps_folds || job.spec.ensemble == 1) return fold;
  fold.validation =
      rows_where(fold.validation, [](const RowFacts& facts) { return facts.is_inherited == 0; });
  if (fold.validation) return fold;
  throw Error(
      Failure::usage,
      "the model of init_from may have trained on all rows of one of the ensemble's folds",
      "add new rows, keep that model's data.split and ensemble, or train without init_from");
}

KnownRows known_rows_of(const Rows& rows) {
  const auto filter = std::make_shared<BloomFilter>(rows.size());
  rows.for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows) filter->add(chunk.data->facts[row].fingerprint);
  });
  return {{filter}};
}

Rows read_held_out_file(const Source& source, const char* key, const Provenance& provenance,
                        const EncodingJob& job, Notes& notes) {
  const DataSpec& data = job.spec.data;
  const OverlapCheck overlap(provenance, data, {.counts_validation = job.spec.fits_threshold()});
  const CheckedRows all =
      read_checked_rows(source, job.preprocessing, data, overlap, {.threads = job.threads}, notes);
  return all.held_out(key, fmt::format("give {} a file of other rows, or a share such as 0.2", key),
                      notes);
}

}  // namespace

std::vector<MemberRows> PreparedRows::of_members(const Spec& spec) const {
  if (spec.ensemble == 1) return {{train, validation}};
  std::vector<MemberRows> all;
  for (const MemberSettings& member : members_of(spec)) all.push_back(folds.at(member.fold));
  return all;
}

PreparedRows prepare_rows(const TrainingTable& read, Partition partition, const EncodingJob& job,
                          Notes& notes) {
  const bool is_round = partition.fold.has_value();
  const Encoder encoder(job.preprocessing);
  Router router(job.rule, job.spec.data);
  TrainingSummary summary(job.preprocessing, partition);
  const auto step = [&](const Table& table, Dataset& block) {
    std::vector<std::size_t> parts = router.parts_of(table, block.truth, block.facts);
    summary.add(block, parts);
    job.target_fitting.cross_fit(table, block, parts, encoder,
                                 job.spec.ensemble > 1 || job.tries_rates);
    return parts;
  };
  PreparedRows rows = read.table.subsample
                          ? encode_to_disk(read, partition, step, job, notes)
                          : encode_in_memory(read.table, std::move(partition), step, job);
  for (std::size_t fold = first_used_fold(job); fold < rows.folds.size(); ++fold)
    rows.folds[fold] =
        without_inherited(job.target_fitting.for_member(rows.folds[fold], fold), job);
  rows.naive = summary.naive();
  rows.provenance = {job.rule, summary.trained()};
  rows.source_digest = summary.digest();

  const DataSpec& data = job.spec.data;
  if (!is_round) note_missing_positives(rows, data, job.preprocessing.targets, notes);
  if (data.validation.source)
    rows.validation =
        read_held_out_file(*data.validation.source, "data.validation", rows.provenance, job, notes);
  if (rows.validation) rows.provenance.validated = known_rows_of(rows.validation);
  if (data.test.source && job.with_test && !is_round)
    rows.test = read_held_out_file(*data.test.source, "data.test", rows.provenance, job, notes);
  if (!job.with_test) rows.test = {};
  if (!job.spec.init_from)
    warn_about_untrained_classes(rows.train, job.preprocessing.targets, notes);
  return rows;
}

}  // namespace vnet
