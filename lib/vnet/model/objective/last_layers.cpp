#include "vnet/model/objective/last_layers.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

LossKind default_loss(const Targets& targets, const NetworkEnd& end) {
  if (targets.task() != Task::classification) return LossKind::mean_squared_error;
  const bool is_binary = !targets.picks_one_class() || end.link == Link::sigmoid ||
                         (end.width == 1U && end.link != Link::softmax);
  return is_binary ? LossKind::binary_cross_entropy : LossKind::categorical_cross_entropy;
}

void check_loss_for_classes(const LossOptions& loss, const NetworkEnd& end,
                            const Targets& targets) {
  const std::string name = loss_names(loss.type);
  if (loss.has_log_link() || loss.type == LossKind::quantile)
    throw Error(Failure::usage, name + " is for a regression, but this is a classification",
                "choose another loss, or pass --task regression");
  if (loss.type == LossKind::categorical_cross_entropy && !targets.picks_one_class())
    throw Error(Failure::usage, name + " is for rows that have one class each",
                "use BinaryCrossEntropy");
  if (!loss.is_cross_entropy() && end.link == Link::none)
    throw Error(Failure::usage,
                fmt::format("a classifier trained with {} must give probabilities itself", name),
                "end the layers with Softmax or Sigmoid, or use a cross-entropy");
}

void check_loss_for_values(const LossOptions& loss, const Targets& targets) {
  if (targets.reconstructs &&
      (loss.is_cross_entropy() || loss.has_log_link() || loss.type == LossKind::quantile))
    throw Error(Failure::usage, loss_names(loss.type) + " is not for a reconstruction",
                "use MeanSquaredError, MeanAbsoluteError or Huber, which may follow a Sigmoid");
  if (loss.is_cross_entropy())
    throw Error(Failure::usage,
                loss_names(loss.type) + " is for classes, but data.task is regression",
                "use MeanSquaredError, MeanAbsoluteError or Huber");
  const std::optional<double> power =
      loss.has_log_link() ? std::optional(loss.variance_power()) : std::nullopt;
  if (power != targets.variance_power ||
      !std::ranges::equal(std::span(loss.quantiles).first(loss.quantile_count), targets.quantiles))
    throw Error(
        Failure::usage,
        "init_from names a model whose outputs mean something else than those of the loss " +
            loss_names(loss.type),
        "keep the model's loss, or train without init_from");
}

// With labels of two classes, one output will do: it is about the second.
bool takes_one_output(const Targets& targets) {
  return targets.is_binary() && targets.has_labels();
}

}  // namespace

NetworkEnd default_end(const Targets& targets, const Spec& spec) {
  switch (targets.objective()) {
    case Objective::two_classes:
    case Objective::many_classes:
      if (spec.loss_is_chosen && spec.training.loss.type == LossKind::binary_cross_entropy)
        return {.link = Link::sigmoid, .width = takes_one_output(targets) ? 1 : targets.width()};
      return {.link = Link::softmax, .width = targets.width()};
    case Objective::labels:
      return {.link = Link::sigmoid, .width = targets.width()};
    case Objective::quantiles:
      return {.width = targets.quantiles.size()};
    case Objective::reconstruction:
      return {};  // Its width is that of the inputs, which are not encoded yet.
    case Objective::values:
    case Objective::means:
      break;
  }
  return {.width = targets.width()};
}

void check_outputs(const Targets& targets, std::size_t inputs, std::size_t outputs) {
  const std::size_t needed = targets.reconstructs        ? inputs
                             : targets.quantiles.empty() ? targets.width()
                                                         : targets.quantiles.size();
  if (outputs == needed || (outputs == 1 && takes_one_output(targets))) return;
  std::string reason = "data.target names " + counted(needed, "column");
  if (targets.has_labels())
    reason =
        fmt::format("{} has {}", quote(targets.columns.front().name), counted(needed, "class"));
  if (!targets.quantiles.empty()) reason = "the loss has " + counted(needed, "quantile");
  if (targets.reconstructs) reason = "there are " + counted(needed, "input") + " to give back";
  throw Error(
      Failure::usage,
      fmt::format("layers ends with {}, but {}", counted(outputs, "output"), reason),
      fmt::format(
          "give the last DenseLayer or Linear {}{}", counted(needed, "output"),
          targets.objective() == Objective::values ? ", or pass --task classification" : ""));
}

LossOptions choose_loss(const Spec& spec, const NetworkEnd& end, const Targets& targets) {
  LossOptions loss = spec.training.loss;
  if (!spec.loss_is_chosen) loss.type = default_loss(targets, end);
  if (loss.label_smoothing > 0 && !loss.is_cross_entropy())
    throw Error(Failure::usage, "loss.label_smoothing does not apply to " + loss_names(loss.type),
                "remove it");
  if (targets.task() != Task::classification) {
    check_loss_for_values(loss, targets);
  } else {
    check_loss_for_classes(loss, end, targets);
  }
  return loss;
}

}  // namespace vnet
