#include "vnet/run/plan.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include "vnet/core/stopwatch.hpp"
#include "vnet/data/column_names.hpp"
#include "vnet/data/fit_features.hpp"
#include "vnet/data/scoring_reader.hpp"
#include "vnet/data/split.hpp"
#include "vnet/data/targets.hpp"
#include "vnet/data/weights.hpp"
#include "vnet/nn/factory.hpp"
#include "vnet/nn/head.hpp"
#include "vnet/nn/review.hpp"
#include "vnet/run/recipe.hpp"
#include "vnet/run/score_settings.hpp"
#include "vnet/run/starting_weights.hpp"
#include "vnet/run/task.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

class Planner {
 public:
  Planner(const Config& config, Spec spec, std::size_t threads, Notes& notes)
      : config_(config), threads_(threads), notes_(notes) {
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
    const auto data = std::make_shared<Dataset>();
    data->truth = read_truth(table_, targets(), plan_.preprocessing.case_sensitive);
    const Split split =
        split_rows(table_, data->truth, targets(), rows_with_targets(table_, data->truth, notes_),
                   spec().data, seed());
    warn_about_untrained_classes(data->truth, split.train);

    if (!inherited()) {
      plan_.preprocessing.features = fit_features(
          table_, split.train, scale(), plan_.preprocessing.case_sensitive, threads_, notes_);
    }
    build_network(split.train.size());
    if (!inherited() && targets().form == TargetForm::values && scale().kind != Scale::Kind::none &&
        has_unbounded_outputs(spec())) {
      fit_target_scaling(targets(), data->truth, split.train);
    }
    encode(data, split);
    settle_scores(plan_);
    plan_.load_seconds = clock.seconds();
    return std::move(plan_);
  }

 private:
  Spec& spec() { return plan_.spec; }
  Targets& targets() { return plan_.preprocessing.targets; }
  [[nodiscard]] std::uint64_t seed() const { return plan_.spec.training.seed; }
  [[nodiscard]] Scale scale() const { return plan_.spec.data.scale.value_or(Scale{}); }
  [[nodiscard]] const ModelData* inherited() const { return start_ ? start_->model() : nullptr; }

  [[nodiscard]] const Source& source() const {
    if (plan_.spec.data.train) return *plan_.spec.data.train;
    throw Error(Failure::usage, "there is no data to train on",
                "pass --data FILE, or set data.train in a config");
  }

  void read_afresh() {
    DataSpec& data = spec().data;
    TrainingTable read = read_training_table(source(), data, threads_, notes_);
    table_ = std::move(read.table);
    plan_.left_out = std::move(read.left_out);
    plan_.preprocessing.file_columns = read.file_columns;
    plan_.preprocessing.case_sensitive = data.cells.case_sensitive;
    data.scale = read.scale;

    const TaskChoice task = choose_task(spec(), table_);
    plan_.task_reason = task.reason;
    targets() = describe_targets(table_, task.form, data, notes_);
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

    ScoringReader reader(source(), plan_.preprocessing, data,
                         {.targets = true, .training_columns = true}, notes_);
    table_ = reader.read_all(threads_, notes_);
    const bool same_target =
        named.empty() ||
        std::ranges::equal(ColumnNames(reader.heading()).resolve_all(named, "data.target"),
                           table_.with_role(Role::target), {}, {}, &Column::position);
    if (!same_task || !same_target) {
      throw Error(
          Failure::usage,
          fmt::format("init_from names a model for the {} of {}, which this run would have to keep",
                      task_names(before.task.value_or(Task{})), quote_list(targets().names())),
          "leave data.target and data.task out, or train without init_from");
    }
    reader.encoder().find_surprises(table_).report(table_.source, plan_.preprocessing, notes_);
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

  void warn_about_untrained_classes(const Truth& truth, const RowList& rows) {
    if (!targets().picks_one_class() || inherited()) return;
    const std::vector<std::size_t> counts = count_classes(truth, rows, targets().width());
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) absent.push_back(targets().classes[i]);
    }
    if (!absent.empty())
      notes_.warn("no training row has the class " + quote_list(absent) +
                  ", so it cannot be learned");
  }

  // Without layers of its own, a config takes the starting model's, or else the default recipe.
  void fill_in_layers(std::size_t training_rows) {
    Config filled = config_;
    if (const ModelData* model = inherited()) {
      const Json stored = write_spec(model->spec, SpecScope::model);
      filled = config_.with_defaults({{"layers", stored.at("layers")},
                                      {"loss", stored.value("loss", Json())},
                                      {"optimizer", stored.at("optimizer")}});
    } else {
      filled = with_default_recipe(config_, spec(), plan_.preprocessing, training_rows);
    }
    Spec complete = read_spec(Config(filled.document()), layer_types());
    complete.seed = spec().seed;
    complete.training.seed = seed();
    complete.data = std::move(spec().data);
    spec() = std::move(complete);
  }

  void build_network(std::size_t training_rows) {
    if (spec().layers.empty()) fill_in_layers(training_rows);
    settle_loss(spec(), targets());
    const Site site{.inputs = plan_.preprocessing.width(), .seed = seed(), .source = "the data"};
    plan_.network = start_ ? start_->load(spec(), plan_.preprocessing, notes_)
                           : make_network(spec().layers, site);
    check_outputs(plan_.network, targets());
    std::ignore = head_of(plan_.network, spec().training.loss);
    const auto parameters = plan_.network.parameters();
    if (spec().training.epochs > 0 && std::ranges::none_of(parameters, [](const auto& named) {
          return named.parameter->trainable;
        })) {
      notes_.warn("no layer is trainable, so training changes nothing");
    }
  }

  void encode(const std::shared_ptr<Dataset>& data, const Split& split) {
    Truth truth = std::move(data->truth);
    *data = encode_inputs(table_, plan_.preprocessing, Encoder(plan_.preprocessing), threads_);
    data->targets = encode_targets(truth, targets());
    data->weights = row_weights(table_, truth, targets(), split.train, spec().class_weight);
    data->truth = std::move(truth);
    table_ = {};

    const auto held_out = [&](const Holdout& holdout, const RowList& rows) {
      return holdout.source
                 ? read_samples(*holdout.source, plan_.preprocessing, spec().data, threads_, notes_)
                 : Samples{data, rows};
    };
    plan_.train = {data, split.train};
    plan_.validation = held_out(spec().data.validation, split.validation);
    plan_.test = held_out(spec().data.test, split.test);
  }

  const Config& config_;
  std::size_t threads_;
  Notes& notes_;
  Plan plan_;
  std::optional<StartingWeights> start_;
  Table table_;
};

}  // namespace

Plan make_plan(const Config& config, std::uint64_t seed, std::size_t threads, Notes& notes) {
  Spec spec = read_spec(config, layer_types());
  spec.training.seed = spec.seed.value_or(seed);
  spec.seed = spec.training.seed;
  try {
    return Planner(config, std::move(spec), threads, notes).run();
  } catch (const Error& error) {
    if (error.failure() != Failure::usage) throw;
    throw error.within(config.name());
  }
}

}  // namespace vnet
