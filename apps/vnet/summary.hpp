#pragma once

#include <string>

#include "vnet/fit/prepare/plan.hpp"
#include "vnet/spec/json.hpp"

// Data and networks, described for people and for --json.
namespace vnet::app {

/// Rows, how each column was read, what was left out, and the classes.
[[nodiscard]] std::string describe_data(const Plan& plan);
/// The same without the rows.
[[nodiscard]] std::string describe_columns(const Plan& plan);
[[nodiscard]] std::string describe_features(const Preprocessing& preprocessing);
[[nodiscard]] std::string describe_layers(Members& members);
/// One line: the widths, the loss and the optimizer.
[[nodiscard]] std::string describe_training(Plan& plan);

/// `parameters`, `layers`, `features`, `targets`, `classes` and the like.
[[nodiscard]] Json describe_model(const Spec& spec, const Preprocessing& preprocessing,
                                  Members& members);

/// For two classes, adds `positive` and `threshold`.
void add_decision(Json& json, const Objective& objective, double threshold);

}  // namespace vnet::app
