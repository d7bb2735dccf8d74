#include "vnet/fit/prepare/score_settings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <functional>

#include "vnet/core/error.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// Those that judge the first member: its fold, or a lone network's validation rows.
Rows judging_rows(const Spec& spec, const PreparedRows& rows) {
  return rows.of_members(spec).front().validation;
}

Requirement checked_gate(Requirement gate, const Spec& spec, const PreparedRows& rows,
                         Notes& notes) {
  const std::string place = "the requirement " + quote(gate.rule);
  ScoreName name(gate.metric);
  if (name.prefix.empty() && !rows.test && !rows.validation) {
    throw Error(Failure::usage, place + " is about held-out rows, and this run has none",
                fmt::format("set data.test or data.validation, or gate on {}_{}",
                            spec.ensemble > 1 ? "fold" : "train", name.base));
  }
  if (name.prefix.empty()) name.prefix = rows.test ? "test_" : "val_";
  if ((name.prefix == "test_" && !rows.test) || (name.prefix == "val_" && !rows.validation)) {
    const char* const part = name.prefix == "test_" ? "test" : "validation";
    throw Error(Failure::usage,
                fmt::format("{} is about {} rows, and this run has none", place, part),
                fmt::format("set data.{} to a file or a share such as 0.2", part));
  }
  const bool is_out_of_fold = name.prefix == "fold_" || name.prefix == "part_";
  if (is_out_of_fold && spec.ensemble == 1) {
    throw Error(Failure::usage,
                place + " is about the folds of an ensemble, and this run has one network",
                "set ensemble, or gate on validation or test rows");
  }
  if (higher_is_better(name.base) && name.bounds() != Bounds::gain && gate.bound > 1 &&
      !gate.passes(1))
    notes.notice(
        {Topic::settings},
        fmt::format("{} cannot pass, since {} is at most 1; write 80% as 0.8", place, name.base));
  gate.metric = name.prefix + name.base;
  return gate;
}

EarlyStopping checked_stopping(EarlyStopping stopping, const Spec& spec, const PreparedRows& rows) {
  if (stopping.metric == "train_loss") return stopping;
  const ScoreName name(stopping.metric);
  if (!name.prefix.empty() && name.prefix != "val_") {
    throw Error(Failure::usage, "train.early_stopping.metric cannot be " + quote(stopping.metric),
                "watch a validation metric such as val_loss, or train_loss");
  }

  stopping.metric = "val_" + name.base;
  if (!judging_rows(spec, rows)) {
    throw Error(Failure::usage,
                fmt::format("train.early_stopping watches {}, and this run has no validation rows",
                            stopping.metric),
                "set data.validation to a share such as 0.2, or watch train_loss");
  }
  return stopping;
}

void check_threshold(const ThresholdSpec& threshold, const Spec& spec, const Targets& targets,
                     const PreparedRows& rows) {
  check_threshold_applies(targets, "threshold");
  if (threshold.goal == ThresholdSpec::Goal::fixed) return;
  const std::optional<std::size_t> positive = targets.positive_class();
  if (!positive) {
    throw Error(Failure::usage, "threshold can be fitted only for two classes", "make it a number");
  }
  // An ensemble without validation rows has its members' folds.
  const Rows held_out = rows.validation ? rows.validation : judging_rows(spec, rows);
  if (!held_out || held_out->count_strata(targets)[*positive] == 0) {
    throw Error(Failure::usage,
                "threshold is fitted on validation rows, and this run has none of the class " +
                    quote(targets.classes[*positive]),
                "set or enlarge data.validation, or make the threshold a number");
  }
}

void check_calibration(const Members& members, const Spec& spec, const PreparedRows& rows) {
  if (std::ranges::any_of(members, [&](const Sequential& network) {
        return logit_layer(network, spec.training.loss) == nullptr;
      })) {
    throw Error(
        Failure::usage,
        "train.calibrate needs a cross-entropy, Poisson or Tweedie loss, and logits that come "
        "from a trainable DenseLayer or Linear",
        "set it to false");
  }
  if (!judging_rows(spec, rows) && !spec.training.loss.has_log_link()) {
    throw Error(Failure::usage, "train.calibrate needs held-out rows, and this run has none",
                "set data.validation to a share such as 0.2, or set ensemble");
  }
}

}  // namespace

Spec with_checked_scores(Spec spec, const Targets& targets, const PreparedRows& rows,
                         const Members& members, Notes& notes) {
  if (spec.metrics.empty()) spec.metrics = metrics_for(targets);
  for (const Metric metric : std::vector(spec.metrics))
    demand_score(metric_names(metric), targets, spec.data, "metrics", spec.metrics);
  for (Requirement& gate : spec.require) {
    demand_gate(gate, targets, spec.data, spec.metrics);
    gate = checked_gate(gate, spec, rows, notes);
  }
  if (auto& stopping = spec.training.early_stopping) {
    demand_ordered_score(ScoreName(stopping->metric).base, targets, spec.data,
                         "train.early_stopping.metric", spec.metrics);
    stopping = checked_stopping(*stopping, spec, rows);
  }
  if (const auto own = members_of(spec).front().training.early_stopping)
    std::ignore = checked_stopping(*own, spec, rows);
  if (spec.threshold) check_threshold(*spec.threshold, spec, targets, rows);
  if (spec.calibrate) check_calibration(members, spec, rows);
  return spec;
}

Spec with_inherited_fitting(Spec spec, const ModelData& model, const Config& config,
                            const Targets& targets, const PreparedRows& rows,
                            const Members& members, Notes& notes) {
  const Spec& parent = model.spec;
  const bool keeps_positive = targets.positive_class() == model.targets().positive_class();
  if (spec.training.epochs == 0) return spec;
  const auto inherit = [&](const char* what, const std::function<void()>& check_and_set) {
    try {
      check_and_set();
    } catch (const Error& error) {
      notes.notice({Topic::parent},
                   fmt::format("the {} of the model of init_from is not fitted again: {}", what,
                               error.what()));
    }
  };
  if (parent.calibrate && !config.document().contains(Json::json_pointer("/train/calibrate"))) {
    inherit("calibration", [&] {
      check_calibration(members, spec, rows);
      spec.calibrate = true;
    });
  }
  if (parent.threshold && parent.threshold->goal != ThresholdSpec::Goal::fixed && !spec.threshold &&
      keeps_positive) {
    inherit("threshold", [&] {
      check_threshold(*parent.threshold, spec, targets, rows);
      spec.threshold = parent.threshold;
    });
  }
  return spec;
}

}  // namespace vnet
