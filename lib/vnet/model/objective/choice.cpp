#include "vnet/model/objective/choice.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/targets/target_doubts.hpp"
#include "vnet/data/targets/target_review.hpp"

namespace vnet {
namespace {

using Columns = std::vector<const Column*>;

// More whole numbers than this are taken for a quantity, when no layer says otherwise.
constexpr std::size_t most_guessed_classes = 20;
// The labels of images are nearly always classes, and EMNIST has up to 62.
constexpr std::size_t most_guessed_image_classes = 1'000;

bool is_text(const Column* column) { return column->holds_texts(); }

bool holds_flags(const Column* column) {
  for (std::size_t row = 0; row < column->cells.size(); ++row) {
    if (!column->is_missing(row) && column->value(row) != 0 && column->value(row) != 1)
      return false;
  }
  return true;
}

bool has_one_flag_a_row(const Columns& columns) {
  bool has_whole_row = false;
  for (std::size_t row = 0; row < columns.front()->cells.size(); ++row) {
    double sum = 0;
    bool is_whole = true;
    for (const Column* column : columns) {
      is_whole = is_whole && !column->is_missing(row);
      sum += column->is_missing(row) ? 0 : column->value(row);
    }
    if (is_whole ? sum != 1 : sum > 1) return false;
    has_whole_row = has_whole_row || is_whole;
  }
  return has_whole_row;
}

// The distinct values of a column of whole numbers, if there are at most `most`.
std::optional<std::size_t> count_whole_values(const Column& column, std::size_t most) {
  const std::set<double> values = distinct_numbers(column, most);
  const bool whole =
      std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  return whole && values.size() <= most ? std::optional(values.size()) : std::nullopt;
}

bool speaks_of_classes(const Spec& spec) {
  std::vector<std::string> scores;
  for (const Metric metric : spec.metrics) scores.push_back(metric_names(metric));
  for (const Requirement& gate : spec.require) scores.push_back(gate.metric);
  if (const auto& stopping = spec.training.early_stopping) scores.push_back(stopping->metric);
  const std::string all = join(scores, " ");
  return spec.threshold || spec.data.positive || spec.class_weight || spec.calibrate ||
         std::ranges::any_of(std::array{"accuracy", "precision", "recall", "f1", "auc", "log_loss",
                                        "brier", "lift", "cost", "ks"},
                             [&](const char* name) { return all.find(name) != std::string::npos; });
}

std::pair<Task, std::string> infer_task(const Spec& spec, const NetworkEnd& end,
                                        const Table& table) {
  const Columns columns = table.with_role(Role::target);
  if (spec.data.task) return {*spec.data.task, "as data.task says"};
  if (spec.loss_is_chosen) {
    return {spec.training.loss.is_cross_entropy() ? Task::classification : Task::regression,
            "by the loss"};
  }
  if (end.link == Link::softmax) return {Task::classification, "the last layer is Softmax"};
  if (std::ranges::any_of(columns, is_text)) return {Task::classification, "the target is text"};
  if (spec.data.target_transform != TargetTransform::none)
    return {Task::regression, "by data.target_transform"};
  if (columns.size() > 1) {
    if (std::ranges::all_of(columns, holds_flags))
      return {Task::classification, "the targets are 0 and 1"};
    return {Task::regression, "the targets are numbers"};
  }
  const std::size_t guessed =
      table.traits.holds_images ? most_guessed_image_classes : most_guessed_classes;
  const std::size_t most = end.width ? std::max<std::size_t>(*end.width, 2) : guessed;
  const auto values = count_whole_values(*columns.front(), most);
  if (values && !end.width && !table.traits.holds_images && !speaks_of_classes(spec) &&
      is_shaped_like_a_count(table, *columns.front()))
    return {Task::regression, "the target's whole values thin out, as those of a quantity do"};
  if (values && (!end.width || values == most)) {
    return {Task::classification, "the target has " + counted(*values, "whole value")};
  }
  return {Task::regression, "the target is a quantity"};
}

// Whether nothing but the target itself tells the task.
bool is_guessed(const Spec& spec, const NetworkEnd& end) {
  return !spec.data.task && !spec.loss_is_chosen && !end.width &&
         spec.data.target_transform == TargetTransform::none;
}

void refuse_doubts(const Spec& spec, const NetworkEnd& end, const Table& table, Task task) {
  const Columns columns = table.with_role(Role::target);
  for (const Column* column : columns) {
    refuse_marker_like_a_class(table, *column, spec.data.cells);
    if (task == Task::regression || is_guessed(spec, end))
      refuse_sentinels(table, *column, spec.data.cells);
    if (task == Task::regression && is_guessed(spec, end) && columns.size() == 1)
      refuse_codes_as_quantity(table, *column);
    if (is_guessed(spec, end)) refuse_quantity_as_codes(table, *column, most_guessed_classes);
  }
}

// Some losses settle what a regression predicts.
void add_loss(Targets& targets, const LossOptions& loss) {
  targets.quantiles.assign(loss.quantiles.begin(), loss.quantiles.begin() + loss.quantile_count);
  if (!targets.quantiles.empty() && targets.columns.size() > 1)
    throw Error(Failure::usage, "the loss Quantile is for one target", "train a model for each");
  if (!loss.has_log_link()) return;
  targets.variance_power = loss.variance_power();
  if (targets.transform != TargetTransform::none)
    throw Error(
        Failure::usage,
        fmt::format("the loss {} already fits the logarithm of the mean", loss_names(loss.type)),
        "remove data.target_transform");
}

TargetForm form_of_classes(const Spec& spec, const NetworkEnd& end, const Columns& columns) {
  if (columns.size() == 1) return TargetForm::label;
  const auto form = [](bool exclusive) {
    return exclusive ? TargetForm::one_hot : TargetForm::multi_label;
  };
  if (spec.loss_is_chosen && spec.training.loss.is_cross_entropy())
    return form(spec.training.loss.type == LossKind::categorical_cross_entropy);
  return form(end.link != Link::none ? end.link == Link::softmax : has_one_flag_a_row(columns));
}

}  // namespace

ChosenTargets choose_targets(const Spec& spec, const NetworkEnd& end, const Table& table,
                             Notes& notes) {
  const auto [task, reason] = infer_task(spec, end, table);
  if (task == Task::reconstruction)
    return {{.columns = {{metric_names(Metric::reconstruction_error)}}, .reconstructs = true},
            reason};
  if (!table.traits.holds_images) refuse_doubts(spec, end, table, task);
  if (task == Task::classification && spec.data.target_transform != TargetTransform::none) {
    throw Error(
        Failure::usage,
        "data.target_transform is for a regression, but this is a classification: " + reason,
        "remove it, or pass --task regression");
  }
  if (task == Task::regression && !spec.data.task && end.link == Link::softmax &&
      end.width > table.with_role(Role::target).size()) {
    throw Error(
        Failure::usage,
        fmt::format(
            "the layers end with Softmax, as for classes, but the loss {} makes this a regression",
            loss_names(spec.training.loss.type)),
        "pass --set loss=CategoricalCrossEntropy");
  }
  const TargetForm form = task == Task::regression
                              ? TargetForm::values
                              : form_of_classes(spec, end, table.with_role(Role::target));
  Targets targets = describe_targets(table, form, spec.data, notes);
  if (is_guessed(spec, end) && !table.traits.holds_images &&
      are_too_many_classes(targets.strata(), table.rows))
    throw Error(
        Failure::usage,
        fmt::format("{}: the target {} would have {} in {}, too few rows to learn each from",
                    table.source, quote_list(targets.names()), counted(targets.strata(), "class"),
                    counted(table.rows, "row")),
        "check that it is the right column; then pass --task regression for a quantity, or --task "
        "classification");
  if (task == Task::regression) add_loss(targets, spec.training.loss);
  return {std::move(targets), reason};
}

Targets with_positive(Targets targets, const std::optional<std::string>& label) {
  if (!label) return targets;
  if (!targets.is_binary())
    throw Error(Failure::usage, "data.positive is for a target with two classes", "remove it");
  targets.positive = find_class(targets, *label, "data.positive");
  return targets;
}

Targets with_stakes(Targets targets, const Spec& spec) {
  Stakes stakes{spec.training.loss.type, spec.training.loss.delta, spec.class_weight.balanced};
  for (const auto& [label, weight] : spec.class_weight.by_label) {
    if (!targets.picks_one_class()) break;  // Training refuses that.
    stakes.class_weights.resize(targets.classes.size(), 1);
    stakes.class_weights[find_class(targets, label, "train.class_weight")] = weight;
  }
  targets.stakes = std::move(stakes);
  return with_costs(std::move(targets), spec.threshold);
}

Targets with_costs(Targets targets, const std::optional<ThresholdSpec>& threshold) {
  if (!threshold || threshold->goal != ThresholdSpec::Goal::cost) return targets;
  targets.stakes.false_positive = threshold->false_positive;
  targets.stakes.false_negative = threshold->false_negative;
  return targets;
}

Targets with_range(Targets targets, const TargetRange& range) {
  if (range != targets.range && targets.task() != Task::regression)
    throw Error(Failure::usage, "data.target_range is for a regression",
                "remove it, or pass --task regression");
  targets.range = range;
  return targets;
}

}  // namespace vnet
