#include "vnet/plan/task.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/compute/activation.hpp"
#include "vnet/core/error.hpp"
#include "vnet/nn/review.hpp"
#include "vnet/objective/targets.hpp"

namespace vnet {
namespace {

using Columns = std::vector<const Column*>;

// More whole numbers than this are taken for a quantity, when no layer says otherwise.
constexpr std::size_t most_guessed_classes = 20;
// IDX labels are nearly always classes, and EMNIST has up to 62.
constexpr std::size_t most_guessed_idx_classes = 1'000;

bool is_text(const Column* column) { return column->kind == ColumnKind::category; }

bool holds_flags(const Column* column) {
  for (std::size_t row = 0; row < column->cells.size(); ++row) {
    if (!column->is_missing(row) && column->value(row) != 0 && column->value(row) != 1)
      return false;
  }
  return true;
}

bool has_one_flag_a_row(const Columns& columns) {
  for (std::size_t row = 0; row < columns.front()->cells.size(); ++row) {
    double sum = 0;
    for (const Column* column : columns) sum += column->value(row);
    if (sum != 1 && !std::isnan(sum)) return false;
  }
  return true;
}

std::pair<Task, std::string> infer_task(const Spec& spec, const Table& table) {
  const Columns columns = table.with_role(Role::target);
  if (spec.data.task) return {*spec.data.task, "as data.task says"};
  if (spec.loss_is_chosen) {
    return {spec.training.loss.is_cross_entropy() ? Task::classification : Task::regression,
            "by the loss"};
  }
  if (last_type(spec.layers) == "Softmax")
    return {Task::classification, "the last layer is Softmax"};
  if (std::ranges::any_of(columns, is_text)) return {Task::classification, "the target is text"};
  if (spec.data.log_target) return {Task::regression, "by data.target_transform"};
  if (columns.size() > 1) {
    if (std::ranges::all_of(columns, holds_flags))
      return {Task::classification, "the targets are 0 and 1"};
    return {Task::regression, "the targets are numbers"};
  }
  const auto outputs = last_width(spec.layers);
  const std::size_t guessed = table.is_idx() ? most_guessed_idx_classes : most_guessed_classes;
  const std::size_t most = outputs ? std::max<std::size_t>(*outputs, 2) : guessed;
  const auto values = count_whole_values(*columns.front(), most);
  if (values && (!outputs || values == most)) {
    return {Task::classification, "the target has " + counted(*values, "whole value")};
  }
  return {Task::regression, "the target is a quantity"};
}

bool has_a_column_for_each_class(const Spec& spec, const Columns& columns) {
  if (spec.loss_is_chosen && spec.training.loss.is_cross_entropy()) {
    return spec.training.loss.type == LossKind::categorical_cross_entropy;
  }
  const std::string last = last_type(spec.layers);
  if (last == "Softmax" || last == "Sigmoid") return last == "Softmax";
  return has_one_flag_a_row(columns);
}

LossKind default_loss(const Spec& spec, const Targets& targets) {
  if (targets.form == TargetForm::values) return LossKind::mean_squared_error;
  const bool binary = targets.form == TargetForm::multi_label ||
                      last_type(spec.layers) == "Sigmoid" ||
                      (last_width(spec.layers) == 1U && last_type(spec.layers) != "Softmax");
  return binary ? LossKind::binary_cross_entropy : LossKind::categorical_cross_entropy;
}

}  // namespace

TaskChoice choose_task(const Spec& spec, const Table& table) {
  const Columns columns = table.with_role(Role::target);
  const auto [task, reason] = infer_task(spec, table);
  if (task == Task::regression) return {TargetForm::values, reason};
  if (spec.data.log_target) {
    throw Error(
        Failure::usage,
        "data.target_transform is for a regression, but this is a classification: " + reason,
        "remove it, or pass --task regression");
  }
  if (columns.size() == 1) return {TargetForm::label, reason};
  return {
      has_a_column_for_each_class(spec, columns) ? TargetForm::one_hot : TargetForm::multi_label,
      reason};
}

void settle_loss(Spec& spec, const Targets& targets) {
  LossOptions& loss = spec.training.loss;
  if (!spec.loss_is_chosen) loss.type = default_loss(spec, targets);
  spec.loss_is_chosen = true;
  const std::string name = loss_names(loss.type);
  if (loss.label_smoothing > 0 && !loss.is_cross_entropy()) {
    throw Error(Failure::usage, "loss.label_smoothing does not apply to " + name, "remove it");
  }
  if (targets.form == TargetForm::values && loss.is_cross_entropy()) {
    throw Error(Failure::usage, name + " is for classes, but data.task is regression",
                "use MeanSquaredError, MeanAbsoluteError or Huber");
  }
  if (targets.form == TargetForm::multi_label && loss.type == LossKind::categorical_cross_entropy) {
    throw Error(Failure::usage, name + " is for rows that have one class each",
                "use BinaryCrossEntropy");
  }
  const std::string last = last_type(spec.layers);
  if (targets.form != TargetForm::values && !loss.is_cross_entropy() && last != "Softmax" &&
      last != "Sigmoid") {
    throw Error(Failure::usage,
                fmt::format("a classifier trained with {} must give probabilities itself", name),
                "end the layers with Softmax or Sigmoid, or use a cross-entropy");
  }
}

bool has_unbounded_outputs(const Spec& spec) {
  const std::string last = last_type(spec.layers);
  const std::optional<ActivationKind> kind = activation_names.find(last);
  return kind ? Activation{*kind}.traits().is_unbounded : last != "Softmax";
}

}  // namespace vnet
