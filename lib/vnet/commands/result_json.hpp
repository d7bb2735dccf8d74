#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/json.hpp"

// The parts of `--json` that several commands share.
namespace vnet::commands {

[[nodiscard]] Json scores_json(const Scores& scores);
/// Adds `intervals` and `naive`.
void add_estimates(Json& json, const Estimates& estimates);
/// For two classes, adds `positive` and `threshold`.
void add_decision(Json& json, const Targets& targets, double threshold);
void add_importances(Json& json, const Scores& by_column);
/// Adds `notices`, `warnings` and `findings`.
void add_findings(Json& json, const Notes& notes);
/// Gives `parameters`, `layers`, `features`, `targets`, `classes` and the like.
[[nodiscard]] Json model_json(const Spec& spec, const Preprocessing& preprocessing,
                              Members& members);

}  // namespace vnet::commands
