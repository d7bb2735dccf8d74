#include "vnet/fit/prepare/prepare.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/core/stopwatch.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/engine/train/augmenter.hpp"
#include "vnet/fit/prepare/fit_preprocessing.hpp"
#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/fit/prepare/score_settings.hpp"
#include "vnet/fit/prepare/slips.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/objective/last_layers.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

bool gates_on_all_folds(const Spec& spec) {
  return std::ranges::any_of(spec.require, [](const Requirement& gate) {
    return ScoreName(gate.metric).prefix == "fold_";
  });
}

// The request with its layers, which may be the default recipe's, and its loss.
std::pair<Spec, RecipeOutcome> resolve_network(const Request& request, const Problem& problem,
                                               const Partition& partition,
                                               const std::optional<SeriesPlan>& series,
                                               const PrepareJob& job, Notes& notes) {
  Spec spec = request.spec;
  DataSpec data = series ? with_plan(problem.data, *series, problem.table->table) : problem.data;
  RecipeOutcome outcome;
  if (!spec.layers.empty() && !request.start)
    refuse_slips(request.config.unnamed(), problem.targets.task());
  if (spec.layers.empty()) {
    const bool needs_all_folds = job.needs_all_folds || gates_on_all_folds(spec);
    Recipe recipe =
        default_recipe({request.config, request.spec, problem, partition, job.may_hold_trials,
                        needs_all_folds, notes, series && series->has_past,
                        problem.targets.reconstructs ? count_plain_inputs(problem, partition) : 0},
                       job.recipe);
    spec = seeded_spec(recipe.config, spec.training.seed);
    outcome = std::move(recipe.outcome);
    if (spec.data.scale) data.scale = spec.data.scale;
    data.statistics = spec.data.statistics;
    data.target_range = spec.data.target_range;
    data.calendar = spec.data.calendar;
    data.unsquashed = spec.data.unsquashed;
    if (!request.config.document().contains("ensemble") && needs_all_folds)
      spec.ensemble = std::max(spec.ensemble, spec.folds);
  }
  spec.data = std::move(data);
  spec.data.split.is_automatic = false;
  spec.training.loss = choose_loss(spec, end_of(spec.layers), problem.targets);
  spec.loss_is_chosen = true;
  return {std::move(spec), std::move(outcome)};
}

// What a parent has fitted stays as it is for rows that are new to it, and has seen the labels of
// any others.
bool needs_cross_fitting(const Request& request, const Prepared& prepared,
                         const Splitter& splitter) {
  const Preprocessing& preprocessing = prepared.preprocessing;
  if (request.parent() == nullptr) return preprocessing.has_text() || prepared.spec.data.statistics;
  return (preprocessing.has_text() || preprocessing.count_target_encodings() > 0) &&
         prepared.spec.training.epochs > 0 && splitter.meets_parent();
}

// The past of a parent or of a checkpoint goes on through the table's rows.
SeriesFitting carried_on(Preprocessing& preprocessing, const Request& request,
                         const SeriesFitting::Job& job) {
  const Panel* const earlier =
      (request.parent() != nullptr ? request.parent()->preprocessing : preprocessing).panel();
  if (earlier == nullptr) return {};
  if (job.table.subsample)
    throw Error(
        Failure::resources,
        "the rows of a series must fit in memory, since the model forecasts from their past",
        "raise --memory-limit, or give only the newer rows");
  return {preprocessing, *earlier, job};
}

// Gives the run its rows, and its preprocessing all that is fitted to the target.
void encode(Prepared& prepared, const Problem& problem, Partition partition, const SplitRule& rule,
            const SeriesFitting& series, bool keeps_statistics, const PrepareJob& job,
            Notes& notes) {
  const Table& table = problem.table->table;
  const DataSpec& data = prepared.spec.data;
  prepared.file_rows = table.subsample ? table.subsample.file_rows : table.rows;
  prepared.has_naive_forecasts = static_cast<bool>(series);
  TargetFitting target_fitting;
  if (prepared.cross_fits) {
    const std::vector<std::size_t> parts =
        Router(rule, data).parts_of(table, partition.truth, partition.facts);
    target_fitting = {
        prepared.preprocessing,
        {table, partition.truth, partition.facts, parts, rule.fold_count(), data, job.threads},
        keeps_statistics};
  }
  prepared.rows = prepare_rows(*problem.table, std::move(partition),
                               {prepared.spec, prepared.preprocessing, rule, target_fitting, series,
                                job.threads, job.share, !job.without_test, prepared.tries_rates},
                               notes);
}

std::vector<Interval> ranges_of(const Truth& truth, const Targets& targets) {
  if (targets.task() != Task::regression) return {};
  std::vector<Interval> ranges(truth.shape(1), {HUGE_VAL, -HUGE_VAL});
  for (std::size_t row = 0; row < truth.shape(0); ++row) {
    for (std::size_t i = 0; i < ranges.size(); ++i)
      ranges[i] = {std::min(ranges[i].low, truth(row, i)), std::max(ranges[i].high, truth(row, i))};
  }
  return ranges;
}

double first_threshold(const Request& request, const Targets& targets) {
  const std::optional<ThresholdSpec>& given = request.spec.threshold;
  if (given && given->goal == ThresholdSpec::Goal::fixed) return given->value;
  const ModelData* const parent = request.parent();
  if (parent == nullptr) return 0.5;
  // The same decisions, said of the other class.
  return targets.positive == parent->targets().positive ? parent->threshold : 1 - parent->threshold;
}

// A pixel must mean the same wherever it is moved to, and its image's target must stay true.
void check_augmentation(const Prepared& prepared, const Augmentation& augmentation) {
  if (prepared.preprocessing.panel() != nullptr)
    throw Error(Failure::usage, "train.augment is not for a forecast", "leave it out");
  if (!augmentation.moves_images()) return;
  if (prepared.targets().reconstructs)
    throw Error(Failure::usage, "a reconstruction cannot shift or flip its images",
                "leave train.augment out, or give it only swap");
  std::ignore = shape_to_augment(*prepared.rows.train->sample().data, augmentation);
  const std::vector<Feature>& pixels = prepared.preprocessing.features;
  if (std::ranges::all_of(pixels, [&](const Feature& pixel) {
        return pixel.is_quantity() && pixel.width() == 1 &&
               pixel.input_scaling() == pixels.front().input_scaling();
      }))
    return;
  throw Error(Failure::usage, "train.augment needs pixels that all have one scale, and no gaps",
              "set data.scale to their largest value, such as 255, and start with no Embedding");
}

// Builds the networks once, so that nothing about them or their scores can fail after training.
Spec checked_spec(const Prepared& prepared, const Request& request, Notes& notes) {
  Members networks = prepared.networks_for(prepared.spec);
  Spec spec = prepared.spec;
  for (const MemberSettings& member : members_of(spec)) {
    if (member.training.augment) check_augmentation(prepared, member.training.augment);
  }
  const auto is_trainable = [](const NamedParameter& named) { return named.parameter->trainable; };
  if (spec.training.epochs > 0 && std::ranges::none_of(networks.front().parameters(), is_trainable))
    notes.warn({Topic::network}, "no layer is trainable, so training changes nothing");
  if (const ModelData* parent = request.parent())
    spec = with_inherited_fitting(spec, *parent, request.config, prepared.targets(), prepared.rows,
                                  networks, notes);
  return with_checked_scores(spec, prepared.targets(), prepared.rows, networks, notes);
}

// An ensemble's members train on rows that are later than their folds, which flatters their scores.
bool needs_backtests(const Spec& spec, const Table& table, const PrepareJob& job) {
  return spec.data.split.by == SplitSpec::By::time && spec.ensemble > 1 &&
         spec.training.epochs > 0 && !spec.init_from && !table.subsample && !job.fold;
}

std::function<Prepared(Fold, bool)> backtests_of(const Request& request, const DataSpec& data,
                                                 const SharedTable& table, const PrepareJob& job) {
  Config config = request.config.with_assignment("require=null");
  if (data.horizon) config = config.with("data.horizon", *data.horizon);
  return [config, seed = request.spec.training.seed, table, job](Fold fold, bool is_quick) {
    SharedTable shared = table;
    Notes told_already;
    return prepare(is_quick ? config.with_text("recipe", "fast") : config,
                   {.seed = seed,
                    .threads = job.threads,
                    .shared = &shared,
                    .fold = fold,
                    .columns = job.columns},
                   told_already);
  };
}

Prepared prepare_anew(Request request, const ReadJob& reading, const PrepareJob& job,
                      Notes& notes) {
  const Problem problem = request.parent() != nullptr
                              ? read_problem_of(*request.parent(), request.spec, reading, notes)
                              : read_problem(request.spec, reading, notes);
  if (job.shared != nullptr) *job.shared = problem.table;
  const Table& table = problem.table->table;
  if (request.parent() != nullptr)
    refuse_leaks(table, problem.table->schema, problem.targets, problem.data);
  Partition partition = partition_rows(
      problem, {request.spec.training.seed, job.fold, request.parent(), job.threads}, notes);
  if (request.start && !request.start->is_from_elsewhere() &&
      (request.parent() == nullptr || !request.parent()->provenance) &&
      partition.split.test.size() + partition.split.validation.size() > 0) {
    notes.notice({Topic::held_out_rows},
                 "the model of init_from does not record its training rows, so these rows are "
                 "taken to be new to it");
  }

  const std::optional<SeriesPlan> plan = request.parent() != nullptr
                                             ? std::nullopt
                                             : plan_series(request.spec, problem, partition, notes);
  Prepared prepared;
  std::tie(prepared.spec, prepared.recipe) =
      resolve_network(request, problem, partition, plan, job, notes);
  const Spec& spec = prepared.spec;
  if (request.start && spec.training.epochs > 0 && !states_fan_in(spec))
    request.start->add_categories(table, partition.split.train, notes);
  prepared.preprocessing =
      fit_preprocessing({request, spec, problem, partition, job.threads}, notes);
  const SeriesFitting::Job series_job{table, partition, spec.training.seed, job.threads};
  const SeriesFitting series = plan ? SeriesFitting(prepared.preprocessing, *plan, series_job)
                                    : carried_on(prepared.preprocessing, request, series_job);
  prepared.threshold = first_threshold(request, problem.targets);
  if (request.start)
    prepared.start = request.start->tensors_for(spec, prepared.preprocessing, notes);
  prepared.schema = problem.table->schema;
  prepared.task_reason = problem.task_reason;
  prepared.has_extreme_targets = partition.has_extreme_targets;
  prepared.target_ranges = ranges_of(partition.truth, problem.targets);

  const Splitter& splitter = partition.splitter.value();
  prepared.cross_fits = needs_cross_fitting(request, prepared, splitter);
  const Splitting splitting{table, partition.truth, problem.targets, spec.data, spec.training.seed};
  if (request.leaves_rate_open && job.may_hold_trials && !table.subsample) {
    prepared.tries_rates = splitter.training_groups(splitting) >= 2 * fold_count(spec);
    if (!prepared.tries_rates) prepared.spec = with_scaled_rates(spec, untried_rate_factor);
  }
  if (needs_backtests(spec, table, job))
    prepared.prepare_backtest = backtests_of(request, spec.data, problem.table, job);
  const bool has_folds = spec.ensemble > 1 || prepared.cross_fits || prepared.tries_rates;
  const SplitRule rule =
      splitter.rule_with_folds(splitting, has_folds ? fold_count(spec) : 1, spec.ensemble);
  encode(prepared, problem, std::move(partition), rule, series, request.parent() != nullptr, job,
         notes);
  prepared.spec = checked_spec(prepared, request, notes);
  prepared.is_too_small_to_score = request.spec.layers.empty() && spec.ensemble == 1 &&
                                   !request.config.document().contains("ensemble") &&
                                   spec.members.empty() && !spec.data.validation &&
                                   !spec.data.test && !job.fold;
  if (prepared.is_too_small_to_score)
    notes.caveat({Topic::held_out_rows},
                 "there are too few rows or groups to hold any out, so the model has no score, and "
                 "how sure it seems means nothing; that takes 10 rows in 3 groups");
  return prepared;
}

Prepared prepare_again(const Request& request, const RecordedRun& run, const ReadJob& reading,
                       const PrepareJob& job, Notes& notes) {
  // A model's spec lacks all that names a file or only shapes the report.
  Spec spec = run.model.spec;
  spec.training.seed = request.spec.training.seed;
  if (request.config.document().contains(Json::json_pointer("/train/epochs")))
    spec.training.epochs = request.spec.training.epochs;
  spec.data.validation.source = request.spec.data.validation.source;
  spec.data.test.source = request.spec.data.test.source;
  spec.data.dialect = request.spec.data.dialect;
  spec.metrics = request.spec.metrics;
  spec.require = request.spec.require;
  spec.output = request.spec.output;

  const Problem problem = read_problem_of(run.model, spec, reading, notes);
  spec.data = problem.data;
  const SplitRule& rule = run.model.provenance.value().rule;
  Prepared prepared{
      std::move(spec), run.model.preprocessing, run.model.threshold, {}, run.cross_fits};
  prepared.task_reason = "as in the checkpoint";
  Partition partition = partition_rows(problem, {0, {}, nullptr, job.threads, &rule}, notes);
  const SeriesFitting series =
      carried_on(prepared.preprocessing, request,
                 {problem.table->table, partition, prepared.spec.training.seed, job.threads});
  encode(prepared, problem, std::move(partition), rule, series, true, job, notes);
  prepared.spec = checked_spec(prepared, {request.config, request.spec}, notes);
  return prepared;
}

// Falling back to disk is the one retry.
template <class Prepare>
Prepared in_memory_or_on_disk(const Config& config, const PrepareJob& job, Notes& notes,
                              const Prepare& from) try {
  const Stopwatch clock;
  Request request = make_request(config, job.seed, notes);
  if (job.validation_columns != nullptr)
    request.spec.data.validation = {Source{.file = {}, .columns = job.validation_columns}};
  if (job.columns == nullptr && !request.spec.data.train)
    throw Error(Failure::usage, "there is no data to train on",
                "pass --data FILE, or set data.train in a config");
  const Source source = job.columns != nullptr ? Source{.file = {}, .columns = job.columns}
                                               : request.spec.data.train.value();
  const auto attempt = [&](Extent extent) {
    Prepared prepared =
        from(request, {source, job.shared != nullptr ? *job.shared : nullptr, extent, job.threads});
    prepared.load_seconds = clock.seconds();
    return prepared;
  };
  try {
    return attempt(job.extent);
  } catch (const TooMuchData& refusal) {
    require_second_reading(source, refusal);
  }
  if (job.shared != nullptr) job.shared->reset();
  return attempt(Extent::sample);
} catch (const Error& error) {
  if (error.failure() != Failure::usage) throw;
  throw error.within(config.name());
}

}  // namespace

Members Prepared::networks_for(const Spec& proposed) const {
  if (!start) return make_members(proposed, preprocessing);
  try {
    return load_members(proposed, preprocessing, start->tensors, start->members);
  } catch (const Error& error) {
    throw error.within("init_from " + spec.init_from.value_or("").string());
  }
}

ModelData Prepared::model_for(const Spec& proposed) const {
  ModelData model{.spec = proposed,
                  .preprocessing = preprocessing,
                  .threshold = threshold,
                  .provenance = rows.provenance,
                  .naive = rows.naive};
  model.preprocessing.targets.is_positive_in_doubt = false;  // The model names its class.
  if (tries_rates && spec.ensemble == 1 && !cross_fits)
    model.provenance.value().rule.folds.clear();  // only the trials had any
  // These may point at the caller's columns.
  model.spec.data.train.reset();
  if (const auto& source = proposed.data.validation.source; source && source->columns != nullptr)
    model.spec.data.validation = {};
  return model;
}

Prepared prepare(const Config& config, const PrepareJob& job, Notes& notes) {
  return in_memory_or_on_disk(config, job, notes,
                              [&](const Request& request, const ReadJob& reading) {
                                return prepare_anew(request, reading, job, notes);
                              });
}

Prepared prepare_as_recorded(const Config& config, const RecordedRun& run, const PrepareJob& job,
                             Notes& notes) {
  return in_memory_or_on_disk(config, job, notes,
                              [&](const Request& request, const ReadJob& reading) {
                                return prepare_again(request, run, reading, job, notes);
                              });
}

}  // namespace vnet
