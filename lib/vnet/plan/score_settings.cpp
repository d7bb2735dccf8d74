#include "vnet/plan/score_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/core/error.hpp"
#include "vnet/metrics/calibration.hpp"
#include "vnet/metrics/evaluation.hpp"
#include "vnet/metrics/gates.hpp"
#include "vnet/objective/truth.hpp"

namespace vnet {
namespace {

void settle_gate(Requirement& gate, Plan& plan, Notes& notes) {
  const std::string place = "the requirement " + quote(gate.rule);
  ScoreName name(gate.metric);
  demand_score(name.base, plan.preprocessing.targets, place, plan.spec.metrics);
  if (name.prefix.empty() && !plan.test && !plan.validation) {
    throw Error(Failure::usage, place + " is about held-out rows, and this run has none",
                fmt::format("set data.test or data.validation, or gate on {}_{}",
                            plan.spec.ensemble > 1 ? "fold" : "train", name.base));
  }
  if (name.prefix.empty()) name.prefix = plan.test ? "test_" : "val_";
  if ((name.prefix == "test_" && !plan.test) || (name.prefix == "val_" && !plan.validation)) {
    const char* const rows = name.prefix == "test_" ? "test" : "validation";
    throw Error(Failure::usage,
                fmt::format("{} is about {} rows, and this run has none", place, rows),
                fmt::format("set data.{} to a file or a share such as 0.2", rows));
  }
  if (name.prefix == "fold_" && plan.spec.ensemble == 1) {
    throw Error(Failure::usage,
                place + " is about the folds of an ensemble, and this run has one network",
                "set ensemble, or gate on validation or test rows");
  }
  if (higher_is_better(name.base) && gate.bound > 1 && !gate.passes(1))
    notes.notice(
        fmt::format("{} cannot pass, since {} is at most 1; write 80% as 0.8", place, name.base));
  gate.metric = name.prefix + name.base;
}

void settle_early_stopping(EarlyStopping& stopping, Plan& plan) {
  if (stopping.metric == "train_loss") return;
  const ScoreName name(stopping.metric);
  if (!name.prefix.empty() && name.prefix != "val_") {
    throw Error(Failure::usage, "train.early_stopping.metric cannot be " + quote(stopping.metric),
                "watch a validation metric such as val_loss, or train_loss");
  }
  demand_score(name.base, plan.preprocessing.targets, "train.early_stopping.metric",
               plan.spec.metrics);
  stopping.metric = "val_" + name.base;
  if (!plan.member_rows.front().validation) {
    throw Error(Failure::usage,
                fmt::format("train.early_stopping watches {}, and this run has no validation rows",
                            stopping.metric),
                "set data.validation to a share such as 0.2, or watch train_loss");
  }
}

void settle_threshold(const ThresholdSpec& threshold, Plan& plan) {
  const Targets& targets = plan.preprocessing.targets;
  check_threshold_applies(targets, "threshold");
  if (threshold.goal == ThresholdSpec::Goal::fixed) {
    plan.threshold = threshold.value;
    return;
  }
  if (!targets.is_binary()) {
    throw Error(Failure::usage, "threshold can be fitted only for two classes", "make it a number");
  }
  // An ensemble without validation rows has its members' folds.
  const Rows& held_out = plan.validation ? plan.validation : plan.member_rows.front().validation;
  if (!held_out || count_classes(held_out, 2)[targets.positive] == 0) {
    throw Error(Failure::usage,
                "threshold is fitted on validation rows, and this run has none of the class " +
                    quote(targets.classes[targets.positive]),
                "set or enlarge data.validation, or make the threshold a number");
  }
}

void check_calibration(const Plan& plan) {
  if (logit_layer(plan.members.front(), plan.spec.training.loss) == nullptr) {
    throw Error(Failure::usage,
                "train.calibrate needs a cross-entropy loss, and logits that come from a trainable "
                "DenseLayer or Linear",
                "set it to false");
  }
  if (!plan.member_rows.front().validation) {
    throw Error(Failure::usage, "train.calibrate needs held-out rows, and this run has none",
                "set data.validation to a share such as 0.2, or set ensemble");
  }
}

}  // namespace

void check_threshold_applies(const Targets& targets, const std::string& place) {
  if (targets.is_binary() || targets.form == TargetForm::multi_label) return;
  throw Error(Failure::usage,
              fmt::format("{} is for two classes, but this {}", place,
                          targets.form == TargetForm::values
                              ? "is a regression"
                              : "target has " + std::to_string(targets.width())),
              "leave it out");
}

void settle_scores(Plan& plan, Notes& notes) {
  Spec& spec = plan.spec;
  const Targets& targets = plan.preprocessing.targets;
  if (spec.metrics.empty()) spec.metrics = fitting_metrics(targets);
  for (const Metric metric : std::vector(spec.metrics))
    demand_score(metric_names(metric), targets, "metrics", spec.metrics);
  for (Requirement& gate : spec.require) settle_gate(gate, plan, notes);
  if (spec.training.early_stopping) settle_early_stopping(*spec.training.early_stopping, plan);
  if (spec.threshold) settle_threshold(*spec.threshold, plan);
  if (spec.calibrate) check_calibration(plan);
}

}  // namespace vnet
