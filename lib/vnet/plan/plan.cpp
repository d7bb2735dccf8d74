#include "vnet/plan/plan.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include "vnet/core/stopwatch.hpp"
#include "vnet/dataset/spooling.hpp"
#include "vnet/features/fit_features.hpp"
#include "vnet/features/scoring_reader.hpp"
#include "vnet/io/column_names.hpp"
#include "vnet/nn/factory.hpp"
#include "vnet/nn/head.hpp"
#include "vnet/nn/review.hpp"
#include "vnet/objective/targets.hpp"
#include "vnet/plan/plan_rows.hpp"
#include "vnet/plan/recipe.hpp"
#include "vnet/plan/score_settings.hpp"
#include "vnet/plan/starting_weights.hpp"
#include "vnet/plan/task.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

class Planner {
 public:
  Planner(const Config& config, Spec spec, std::size_t threads, Notes& notes,
          const PlanOptions& options, Extent extent)
      : extent_(extent), config_(config), threads_(threads), notes_(notes), options_(options) {
    plan_.spec = std::move(spec);
  }

  Plan run() {
    const Stopwatch clock;
    if (const auto& file = plan_.spec.init_from) start_.emplace(*file);
    if (start_ && !inherited() && spec().layers.empty()) {
      throw Error(Failure::usage, "init_from names weights without their layers",
                  "list the layers in the config");
    }
    if (start_ && !inherited() && !spec().data.scale) {
      notes_.warn(
          "init_from names weights from elsewhere, and data.scale is not given; set it to the "
          "scaling that they were trained with, such as \"none\"");
    }
    warn_about_slips(spec().layers, notes_);
    inherited() ? read_as_before(*inherited()) : read_afresh();
    PlanRows rows(plan_, *read_, options_, threads_, notes_);
    if (spec().layers.empty()) fill_in_layers(rows.training_rows());
    if (!inherited())
      plan_.preprocessing.features =
          fit_features(table(), rows.fitting_rows(), feature_options(), threads_, notes_);
    build_members();
    if (!inherited() && targets().form == TargetForm::values && scale().kind != Scale::Kind::none &&
        has_unbounded_outputs(spec())) {
      fit_target_scaling(targets(), rows.truth(), rows.fitting_rows());
    }
    rows.encode();
    settle_scores(plan_, notes_);
    plan_.load_seconds = clock.seconds();
    return std::move(plan_);
  }

 private:
  Spec& spec() { return plan_.spec; }
  [[nodiscard]] const Table& table() const { return read_->table; }
  Targets& targets() { return plan_.preprocessing.targets; }
  [[nodiscard]] std::uint64_t seed() const { return plan_.spec.training.seed; }
  [[nodiscard]] Scale scale() const { return plan_.spec.data.scale.value_or(Scale{}); }
  [[nodiscard]] const ModelData* inherited() const { return start_ ? start_->model() : nullptr; }

  [[nodiscard]] const Source& source() const {
    if (plan_.spec.data.train) return *plan_.spec.data.train;
    throw Error(Failure::usage, "there is no data to train on",
                "pass --data FILE, or set data.train in a config");
  }

  void read_once(const std::function<TrainingTable()>& read) {
    if (options_.shared != nullptr) read_ = *options_.shared;
    // Whether IDX bytes are widened as they are read depends on their scale.
    if (!read_ || (table().is_idx() && !inherited() &&
                   spec().data.scale.value_or(read_->scale) != read_->scale))
      read_ = std::make_shared<const TrainingTable>(read());
    if (options_.shared != nullptr) *options_.shared = read_;
  }

  void read_afresh() {
    DataSpec& data = spec().data;
    read_once([&] { return read_training_table(source(), data, extent_, threads_, notes_); });
    plan_.left_out = read_->left_out;
    plan_.preprocessing.file_columns = read_->file_columns;
    plan_.preprocessing.case_sensitive = data.cells.case_sensitive;
    if (!data.scale) data.scale = read_->scale;

    const TaskChoice task = choose_task(spec(), table());
    plan_.task_reason = task.reason;
    targets() = describe_targets(table(), task.form, data, notes_);
    data.task = task.form == TargetForm::values ? Task::regression : Task::classification;
    // IDX labels need no name, and without one their images can stay bytes.
    if (!data.target.empty()) data.target = targets().names();
    settle_positive();
  }

  void read_as_before(const ModelData& model) {
    DataSpec& data = spec().data;
    const DataSpec& before = model.spec.data;
    plan_.preprocessing = model.preprocessing;
    plan_.threshold = model.threshold;
    plan_.task_reason = "as in init_from";
    const std::vector<std::string> named = std::exchange(data.target, before.target);
    const bool same_task = !data.task || data.task == before.task;
    data.task = before.task;
    data.scale = before.scale;
    data.log_target = before.log_target;
    data.cells = with_overrides(before.cells, data.cells);
    if (!data.positive) data.positive = before.positive;
    settle_positive();

    read_once([&] {
      ScoringReader reader(source(), plan_.preprocessing, data,
                           {.targets = true, .training_columns = true, .extent = extent_}, notes_);
      Table read = reader.read_all(threads_, notes_);
      const bool same_target =
          named.empty() ||
          std::ranges::equal(ColumnNames(reader.heading()).resolve_all(named, "data.target"),
                             read.with_role(Role::target), {}, {}, &Column::position);
      if (!same_task || !same_target) {
        throw Error(
            Failure::usage,
            fmt::format(
                "init_from names a model for the {} of {}, which this run would have to keep",
                task_names(before.task.value_or(Task{})), quote_list(targets().names())),
            "leave data.target and data.task out, or train without init_from");
      }
      reader.encoder().find_unusual(read).report(read.source, plan_.preprocessing, notes_);
      return TrainingTable{std::move(read), 0, {}, {}, reader.conventions()};
    });
  }

  [[nodiscard]] FeatureOptions feature_options() {
    FeatureOptions options{scale(), plan_.preprocessing.case_sensitive};
    const LayerSpec& first = spec().layers.front();
    if (first.type != "Embedding") return options;
    if (table().pixels)
      notes_.warn("layers[0] (Embedding) passes IDX bytes on unchanged; remove it");
    if (first.whole("number_width") > 0) options.bins = first.whole("bins");
    if (first.whole("category_width") > 0)
      options.fewest_embedded_categories = first.whole("min_categories");
    return options;
  }

  void settle_positive() {
    std::optional<std::string>& positive = spec().data.positive;
    if (!positive) return;
    if (!targets().is_binary()) {
      throw Error(Failure::usage, "data.positive is for a target with two classes", "remove it");
    }
    targets().positive = find_class(targets(), *positive, "data.positive");
    positive = targets().classes[targets().positive];
  }

  // Without layers of its own, a config takes the starting model's, or else the default recipe.
  void fill_in_layers(std::size_t training_rows) {
    Config filled = config_;
    if (const ModelData* model = inherited()) {
      const Json stored = write_spec(model->spec, SpecScope::model);
      filled = config_.with_defaults({{"layers", stored.at("layers")},
                                      {"loss", stored.value("loss", Json())},
                                      {"optimizer", stored.at("optimizer")},
                                      {"ensemble", model->spec.ensemble}});
    } else {
      filled = with_default_recipe(config_, spec(), table(), targets(), training_rows);
    }
    Spec complete = read_spec(Config(filled.document()), layer_types());
    complete.seed = spec().seed;
    complete.training.seed = seed();
    if (!inherited() && complete.data.scale) spec().data.scale = complete.data.scale;
    complete.data = std::move(spec().data);
    spec() = std::move(complete);
  }

  void build_members() {
    settle_loss(spec(), targets());
    plan_.members = start_ ? start_->load(spec(), plan_.preprocessing, notes_)
                           : make_members(spec(), plan_.preprocessing);
    Sequential& network = plan_.members.front();
    check_outputs(network, targets());
    std::ignore = head_of(network, spec().training.loss);
    const auto parameters = network.parameters();
    if (spec().training.epochs > 0 && std::ranges::none_of(parameters, [](const auto& named) {
          return named.parameter->trainable;
        })) {
      notes_.warn("no layer is trainable, so training changes nothing");
    }
  }

  Extent extent_;
  const Config& config_;
  std::size_t threads_;
  Notes& notes_;
  Plan plan_;
  std::optional<StartingWeights> start_;
  PlanOptions options_;
  SharedTable read_;
};

}  // namespace

Plan make_plan(const Config& config, std::uint64_t seed, std::size_t threads, Notes& notes,
               const PlanOptions& options) {
  Spec spec = read_spec(config, layer_types());
  spec.training.seed = spec.seed.value_or(seed);
  spec.seed = spec.training.seed;
  Notes once = notes.without_repeats();
  try {
    try {
      return Planner(config, spec, threads, once, options, options.extent).run();
    } catch (const TooMuchData& refusal) {
      require_second_reading(spec.data.train.value_or(Source{}), refusal);
    }
    if (options.shared != nullptr) options.shared->reset();
    return Planner(config, spec, threads, once, options, Extent::sample).run();
  } catch (const Error& error) {
    if (error.failure() != Failure::usage) throw;
    throw error.within(config.name());
  }
}

}  // namespace vnet
