#include "vnet/fit/prepare/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "vnet/core/stopwatch.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/row_weights.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/fit_features.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/features/profile.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/model/objective/choice.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/fit/recipe/recipe.hpp"
#include "vnet/fit/prepare/score_settings.hpp"
#include "vnet/fit/prepare/starting_weights.hpp"
#include "vnet/fit/prepare/target_fitting.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {
namespace {

// A config as the user meant it: with a seed, and with what it inherits.
struct Request {
  Config config;
  Spec spec;
  std::optional<StartingWeights> start{};
  FileFormat format = FileFormat::current;

  [[nodiscard]] const ModelData* inherited() const { return start ? start->model() : nullptr; }
};

Spec seeded_spec(const Config& config, std::uint64_t seed) {
  Spec spec = read_spec(Config(config.document()), layer_types());
  spec.training.seed = spec.seed.value_or(seed);
  spec.seed = spec.training.seed;
  return spec;
}

Request make_request(const Config& config, std::uint64_t seed, Notes& notes) {
  const Spec written = seeded_spec(config, seed);
  warn_about_slips(written.layers, notes);
  for (const MemberSpec& member : written.members) warn_about_slips(member.layers, notes);
  if (!written.init_from) return {.config = config, .spec = written};
  StartingWeights start(*written.init_from);
  const Config merged = start.inherited_by(config, written, notes);
  return {.config = merged, .spec = seeded_spec(merged, seed), .start = std::move(start)};
}

Source training_source(const Request& request, const PlanOptions& options) {
  if (options.columns != nullptr) return {.file = {}, .columns = options.columns};
  if (request.spec.data.train) return *request.spec.data.train;
  throw Error(Failure::usage, "there is no data to train on",
              "pass --data FILE, or set data.train in a config");
}

struct Resolution {
  Spec spec;
  std::optional<std::string> request{};
  bool is_on_trial = false;
  std::vector<MemberSpec> settings{};
};

Resolution with_recipe(const Request& request, const Problem& problem, const Partition& partition,
                       const PlanOptions& options) {
  const std::string digest = digest_of_request(request.config);
  const std::uint64_t seed = request.spec.training.seed;
  if (options.recipe != nullptr && options.recipe->request == digest) {
    return {seeded_spec(request.config.with_defaults(Json::parse(options.recipe->keys)), seed),
            digest, options.recipe->is_on_trial};
  }
  Recipe recipe =
      default_recipe({request.config, request.spec, problem, partition, options.may_hold_trials});
  return {seeded_spec(recipe.config, seed), digest, !recipe.settings.empty(),
          std::move(recipe.settings)};
}

// The request with its layers, which may be the default recipe's, and its loss.
Resolution resolve_network(const Request& request, const Problem& problem,
                           const Partition& partition, const PlanOptions& options) {
  Resolution resolved = request.spec.layers.empty()
                            ? with_recipe(request, problem, partition, options)
                            : Resolution{request.spec};
  Spec& spec = resolved.spec;
  DataSpec data = problem.data;
  if (resolved.request) {
    if (spec.data.scale) data.scale = spec.data.scale;
    data.statistics = spec.data.statistics;
    data.target_range = spec.data.target_range;
  }
  spec.data = std::move(data);
  spec.training.loss = choose_loss(spec, end_of(spec.layers), *problem.objective);
  spec.loss_is_chosen = true;
  return resolved;
}

FeatureOptions feature_options(const Spec& spec, const Table& table, Notes& notes) {
  FeatureOptions options{.scale = spec.data.scale.value(),
                         .case_sensitive = spec.data.cells.case_sensitive,
                         .has_statistics = static_cast<bool>(spec.data.statistics)};
  const LayerSpec first = shared_first_layer(spec);
  if (!traits_of(first.type).embeds_columns) return options;
  if (table.pixels)
    notes.warn("layers[0] (Embedding) passes the bytes of images on unchanged; remove it");
  options.embeds_sparsely = first.flag_or("sparse", false);
  if (first.whole("number_width") > 0) options.bins = first.whole("bins");
  if (first.whole("category_width") > 0)
    options.fewest_embedded_categories = first.whole("min_categories");
  return options;
}

Preprocessing fit_preprocessing(const Request& request, const Spec& spec, const Problem& problem,
                                const Partition& partition, std::size_t threads, Notes& notes) {
  const Table& table = problem.table->table;
  if (const ModelData* model = request.inherited()) {
    Preprocessing kept = model->preprocessing;
    kept.objective = with_range(problem.objective, spec.data.target_range);
    std::ignore = shared_first_layer(spec);
    Encoder(kept).find_unusual(table).report(table.source, kept, notes);
    return kept;
  }
  const RowList& rows = partition.split.train;
  const RowList weighted = resampled_by_weight(partition.facts, rows);
  FeatureOptions options = feature_options(spec, table, notes);
  if (!weighted.empty()) options.weighted_rows = &weighted;
  // Weights from elsewhere give the target in its own units.
  const bool is_imported = request.start && request.format != FileFormat::first;
  const bool scales_targets = spec.training.loss.has_log_link()
                                  ? !is_imported
                                  : options.scale.kind != Scale::Kind::none &&
                                        end_of(spec.layers).is_unbounded && !is_imported;
  const SharedObjective objective = with_range(problem.objective, spec.data.target_range);
  return {.file_columns = problem.table->file_columns,
          .case_sensitive = options.case_sensitive,
          .takes_images = table.traits.holds_images,
          .features = fit_features(table, rows, options, threads, notes),
          .objective = scales_targets ? make_objective(objective->fitted(
                                            partition.truth, weighted.empty() ? rows : weighted))
                                      : objective};
}

// What a parent has fitted stays as it is for rows that are new to it, and has seen the labels of
// any others.
bool fits_to_target(const Request& request, const Spec& spec, const Preprocessing& preprocessing,
                    const Partition& partition) {
  if (request.inherited() == nullptr) return preprocessing.has_text() || spec.data.statistics;
  return (preprocessing.has_text() || !preprocessing.statistics.empty()) &&
         spec.training.epochs > 0 && partition.splitter && partition.splitter->may_meet_parent();
}

TargetFitting fit_to_target(Preprocessing& preprocessing, const Table& table,
                            const Partition& partition, const Routing& routing,
                            const Request& request, const Spec& spec, std::size_t threads) {
  Dataset rows;
  rows.truth = partition.truth;
  rows.facts = partition.facts;
  const std::vector<std::size_t> parts = Router(routing.router)(table, rows);
  return {preprocessing,
          {table, partition.truth, partition.facts, parts, routing.folds, spec.data, threads},
          request.inherited() != nullptr};
}

std::vector<Histogram> fit_profile(const Table& table, const RowList& rows, bool case_sensitive,
                                   std::size_t threads) {
  if (table.pixels) return {profile_pixels(*table.pixels, rows)};
  return profile_columns(table, rows, case_sensitive, threads);
}

std::vector<Interval> ranges_of(const Truth& truth, const Objective& objective) {
  if (!objective.targets().classes.empty()) return {};
  std::vector<Interval> ranges(truth.shape(1), {HUGE_VAL, -HUGE_VAL});
  for (std::size_t row = 0; row < truth.shape(0); ++row) {
    for (std::size_t i = 0; i < ranges.size(); ++i)
      ranges[i] = {std::min(ranges[i].low, truth(row, i)), std::max(ranges[i].high, truth(row, i))};
  }
  return ranges;
}

Members first_members(const Request& request, const Spec& spec, const Preprocessing& preprocessing,
                      Notes& notes) {
  Members members = request.start ? request.start->load(spec, preprocessing, notes)
                                  : make_members(spec, preprocessing);
  const auto is_trainable = [](const NamedParameter& named) { return named.parameter->trainable; };
  if (spec.training.epochs > 0 && std::ranges::none_of(members.front().parameters(), is_trainable))
    notes.warn("no layer is trainable, so training changes nothing");
  return members;
}

double first_threshold(const Request& request, const Objective& objective) {
  const std::optional<ThresholdSpec>& given = request.spec.threshold;
  if (given && given->goal == ThresholdSpec::Goal::fixed) return given->value;
  const ModelData* const parent = request.inherited();
  if (parent == nullptr) return 0.5;
  // The same decisions, said of the other class.
  const bool is_flipped =
      objective.positive() != parent->objective().positive() && request.format != FileFormat::first;
  return is_flipped ? 1 - parent->threshold : parent->threshold;
}

// A new category would not fit a first layer whose width the config states.
bool states_fan_in(const Spec& spec) {
  const auto first = std::ranges::find_if(
      spec.layers, [](const LayerSpec& layer) { return traits_of(layer.type).is_affine(); });
  return first != spec.layers.end() && first->has(traits_of(first->type).fan_in_key);
}

// `read_anew` gets the columns that format 1 read as another kind.
Plan plan_for(Request request, const ReadJob& reading, std::vector<std::string>& read_anew,
              const PlanOptions& options, Notes& notes) {
  const Stopwatch clock;
  const Problem problem = request.inherited() != nullptr
                              ? read_problem_of(*request.inherited(), request.spec, reading, notes)
                              : read_problem(request.spec, reading, notes);
  if (options.shared != nullptr) *options.shared = problem.table;
  read_anew = problem.table->read_anew;
  Partition partition = partition_rows(problem,
                                       {.seed = request.spec.training.seed,
                                        .format = options.format,
                                        .fold = options.fold,
                                        .parent = request.inherited(),
                                        .threads = reading.threads},
                                       notes);
  Resolution resolved = resolve_network(request, problem, partition, options);
  Spec& spec = resolved.spec;
  const bool trains_on = request.inherited() != nullptr && options.format != FileFormat::first &&
                         spec.training.epochs > 0;
  if (request.start && trains_on && !states_fan_in(spec))
    request.start->add_categories(problem.table->table, partition.split.train, notes);
  Preprocessing preprocessing =
      fit_preprocessing(request, spec, problem, partition, reading.threads, notes);
  if (options.format != FileFormat::first) {
    const Table& table = problem.table->table;
    preprocessing.profile =
        fit_profile(table, partition.split.train, preprocessing.case_sensitive, reading.threads);
    preprocessing.background =
        make_background(table, partition.split.train, Encoder(preprocessing));
  }
  const bool cross_fits = fits_to_target(request, spec, preprocessing, partition);
  const Routing routing = routing_for(problem, partition, spec, cross_fits, notes);
  const TargetFitting target_fitting =
      cross_fits ? fit_to_target(preprocessing, problem.table->table, partition, routing, request,
                                 spec, reading.threads)
                 : TargetFitting();
  const std::vector<Interval> target_ranges = ranges_of(partition.truth, *problem.objective);
  Members members = first_members(request, spec, preprocessing, notes);
  const auto stream_times = partition.stream_times;
  const PlanRows rows = encode_plan_rows(*problem.table, std::move(partition),
                                         {.spec = spec,
                                          .preprocessing = preprocessing,
                                          .routing = routing,
                                          .target_fitting = target_fitting,
                                          .threads = reading.threads,
                                          .share = options.share,
                                          .with_test = !options.without_test,
                                          .format = options.format},
                                         notes);
  if (trains_on)
    spec = with_inherited_fitting(spec, *request.inherited(), request.config, *problem.objective,
                                  rows, members, notes);
  return {.spec = with_checked_scores(spec, *problem.objective, rows, members, notes),
          .preprocessing = preprocessing,
          .threshold = first_threshold(request, *problem.objective),
          .rows = rows,
          .members = std::move(members),
          .stream_times = stream_times,
          .left_out = problem.table->left_out,
          .task_reason = problem.task_reason,
          .target_ranges = target_ranges,
          .format = options.format,
          .load_seconds = clock.seconds(),
          .request = resolved.request,
          .is_on_trial = resolved.is_on_trial,
          .settings = std::move(resolved.settings)};
}

Plan plan_in_memory_or_on_disk(const Request& request, std::size_t threads,
                               std::vector<std::string>& read_anew, const PlanOptions& options,
                               Notes& notes) {
  const Source source = training_source(request, options);
  try {
    return plan_for(
        request,
        {source, options.shared != nullptr ? *options.shared : nullptr, options.extent, threads},
        read_anew, options, notes);
  } catch (const TooMuchData& refusal) {
    require_second_reading(source, refusal);
  }
  if (options.shared != nullptr) options.shared->reset();
  return plan_for(request, {source, nullptr, Extent::sample, threads}, read_anew, options, notes);
}

// A network whose width is fixed, by the config or by weights from elsewhere, may have been made
// for the columns as format 1 read them.
Plan plan_with_either_reading(Request request, std::size_t threads, const PlanOptions& options,
                              Notes& notes) {
  std::vector<std::string> read_anew;
  try {
    return plan_in_memory_or_on_disk(request, threads, read_anew, options, notes);
  } catch (const Error& error) {
    if (error.failure() != Failure::usage || read_anew.empty() ||
        training_source(request, options).is_pipe())
      throw;
    const std::exception_ptr first_refusal = std::current_exception();
    request.spec.data.cells.as_in_format_1 = true;
    if (options.shared != nullptr) options.shared->reset();
    std::vector<std::string> none;
    try {
      Plan plan = plan_in_memory_or_on_disk(request, threads, none, options, notes);
      notes.notice(
          fmt::format("after all, {} stays text, since only then do the inputs fit the first "
                      "layer; leave its width out to read numbers and dates there",
                      quote_list(read_anew)));
      return plan;
    } catch (const Error&) {
      std::rethrow_exception(first_refusal);
    }
  }
}

}  // namespace

void Plan::set_members(std::vector<MemberSpec> others) {
  spec.members = std::move(others);
  spec.ensemble = spec.members.size();
  members = make_members(spec, preprocessing);
  rows.assign_to_members(spec);
  identity.reset();
  finished.clear();
}

Plan make_plan(const Config& config, std::uint64_t seed, std::size_t threads, Notes& notes,
               const PlanOptions& options) {
  Notes once = notes.without_repeats();
  try {
    Request request = make_request(config, seed, once);
    request.format = options.format;
    if (options.format == FileFormat::first) request.spec.recipe = RecipeChoice::first;
    request.spec.data.cells.as_in_format_1 = options.format == FileFormat::first;
    return plan_with_either_reading(std::move(request), threads, options, once);
  } catch (const Error& error) {
    if (error.failure() != Failure::usage) throw;
    throw error.within(config.name());
  }
}

}  // namespace vnet
