#include "vnet/plan/plan_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "vnet/dataset/spooling.hpp"
#include "vnet/objective/targets.hpp"
#include "vnet/objective/truth.hpp"

namespace vnet {

PlanRows::PlanRows(Plan& plan, const TrainingTable& read, const PlanOptions& options,
                   std::size_t threads, Notes& notes)
    : plan_(&plan),
      read_(&read),
      options_(&options),
      threads_(threads),
      notes_(&notes),
      truth_(
          read_truth(read.table, plan.preprocessing.targets, plan.preprocessing.case_sensitive)) {
  const Table& table = read.table;
  if (!table.subsample) {
    const RowList rows = rows_with_targets(table, truth_, notes);
    split_ = options.fold ? split_for_fold(splitting(truth_), rows, *options.fold)
                          : split_rows(splitting(truth_), rows);
    return;
  }
  Notes told_for_the_whole_file;
  const Spec& spec = plan.spec;
  split_ = StreamSplit(spec.data, spec.training.seed,
                       plan.stream_times.emplace(times_of_sample(table, spec.data)), options.fold)
               .split_sample(table, rows_with_targets(table, truth_, told_for_the_whole_file));
  if (split_.train.empty()) throw too_few_to_stream(table.source);
}

Splitting PlanRows::splitting(const Truth& truth) const {
  return {read_->table, truth, plan_->preprocessing.targets, plan_->spec.data,
          plan_->spec.training.seed};
}

std::size_t PlanRows::training_rows() const {
  const auto& subsample = read_->table.subsample;
  if (!subsample) return split_.train.size();
  return split_.train.size() * subsample.file_rows /
         static_cast<std::size_t>(std::ranges::count(subsample.is_drawn, true));
}

std::size_t PlanRows::folds() const {
  // With as few folds as members, each of two would see only half of the rows.
  constexpr std::size_t fewest_folds = 5;
  return plan_->spec.ensemble == 1 ? 1 : std::max(plan_->spec.ensemble, fewest_folds);
}

void PlanRows::encode() {
  read_->table.subsample ? encode_to_disk() : encode_in_memory();
  const DataSpec& data = plan_->spec.data;
  const auto read_own_file = [&](const Holdout& holdout, Rows& samples) {
    if (holdout.source)
      samples = read_samples(*holdout.source, plan_->preprocessing, data, threads_, *notes_);
  };
  read_own_file(data.validation, plan_->validation);
  if (!options_->without_test && !options_->fold) read_own_file(data.test, plan_->test);
  if (options_->without_test) plan_->test = {};
  if (plan_->spec.ensemble == 1) plan_->member_rows = {{plan_->train, plan_->validation}};
  if (!plan_->spec.init_from) warn_about_untrained_classes();
}

void PlanRows::encode_in_memory() {
  const Table& table = read_->table;
  const Preprocessing& preprocessing = plan_->preprocessing;
  const auto data = std::make_shared<Dataset>(
      encode_inputs(table, preprocessing, Encoder(preprocessing), threads_));
  data->targets = encode_targets(truth_, preprocessing.targets);
  if (const RowWeights weights(table, truth_, preprocessing.targets, split_.train,
                               plan_->spec.class_weight);
      weights) {
    data->weights = xt::zeros<float>({table.rows, std::size_t{1}});
    for (const std::uint32_t row : split_.train)
      data->weights(row, 0) = weights.of(table, truth_, row);
  }
  data->truth = std::move(truth_);
  if (folds() > 1) deal_folds(data);
  plan_->train = {data, std::move(split_.train)};
  plan_->validation = {data, std::move(split_.validation)};
  plan_->test = {data, std::move(split_.test)};
}

void PlanRows::deal_folds(const std::shared_ptr<Dataset>& data) {
  const std::vector<RowList> all =
      draw_folds(splitting(data->truth), split_.train, folds(), "ensemble", "set ensemble to 1");
  for (const RowList& fold : std::span(all).last(plan_->spec.ensemble))
    plan_->member_rows.push_back({{data, without(split_.train, fold)}, {data, fold}});
}

void PlanRows::encode_to_disk() {
  const Table& table = read_->table;
  const Spec& spec = plan_->spec;
  const Preprocessing& preprocessing = plan_->preprocessing;
  const StreamSplit split(spec.data, spec.training.seed,
                          plan_->stream_times.value_or(std::vector<double>()), options_->fold,
                          folds());
  const RowWeights weights(table, truth_, preprocessing.targets, split_.train, spec.class_weight);
  ScoringReader reader(
      spec.data.train.value_or(Source{}), preprocessing, spec.data,
      {.targets = true, .training_columns = true, .conventions = read_->conventions}, *notes_);
  const Spooled spooled = spool_rows(reader,
                                     {.preprocessing = preprocessing,
                                      .threads = threads_,
                                      .split = &split,
                                      .weights = weights ? &weights : nullptr,
                                      .rows = table.subsample.file_rows / folds() + 1,
                                      .chunks_at_once = 2 * spec.ensemble,
                                      .ranks = spec.ensemble == 1 ? options_->ranks : &alone()},
                                     *notes_);
  const std::span training = std::span(spooled.parts).subspan(StreamSplit::first_training);
  plan_->spool_digest = spooled.digest;
  plan_->train = joined(training);
  plan_->validation = spooled.parts[StreamSplit::validation];
  plan_->test = spooled.parts[StreamSplit::test];
  if (!std::ranges::all_of(training, &Rows::operator bool) ||
      (spec.data.validation.share > 0 && !plan_->validation) ||
      ((spec.data.test.share > 0 || options_->fold) && !plan_->test)) {
    throw too_few_to_stream(table.source);
  }
  for (std::size_t fold = folds() - spec.ensemble; fold < folds() && folds() > 1; ++fold) {
    std::vector<Rows> others(training.begin(), training.end());
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(fold));
    plan_->member_rows.push_back({joined(others), training[fold]});
  }
}

void PlanRows::warn_about_untrained_classes() const {
  const Targets& targets = plan_->preprocessing.targets;
  if (!targets.picks_one_class()) return;
  const std::vector<std::size_t> counts = count_classes(plan_->train, targets.width());
  std::vector<std::string> absent;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) absent.push_back(targets.classes[i]);
  }
  if (!absent.empty())
    notes_->warn("no training row has the class " + quote_list(absent) +
                 ", so it cannot be learned");
}

}  // namespace vnet
