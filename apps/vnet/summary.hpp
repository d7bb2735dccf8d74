#pragma once

#include <string>

#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/spec/json.hpp"

// Data and networks, described for people and for --json.
namespace vnet::app {

/// Whether a wide table's columns get a line each, or only their counts.
enum class Listing : std::uint8_t { brief, full };

/// Rows, how each column was read, what was left out, and the classes.
[[nodiscard]] std::string describe_data(const Prepared& prepared, Listing listing = Listing::brief);
/// The same without the rows.
[[nodiscard]] std::string describe_columns(const Prepared& prepared,
                                           Listing listing = Listing::brief);
[[nodiscard]] std::string describe_features(const Preprocessing& preprocessing,
                                            Listing listing = Listing::brief);
[[nodiscard]] std::string describe_layers(Members& members);
/// One line: the widths, the loss and the optimizer.
[[nodiscard]] std::string describe_training(const Prepared& prepared);
/// The same for a spec with other members.
[[nodiscard]] std::string describe_training(const Prepared& prepared, const Spec& spec);

/// `parameters`, `layers`, `features`, `targets`, `classes` and the like.
[[nodiscard]] Json describe_model(const Spec& spec, const Preprocessing& preprocessing,
                                  Members& members);

/// For two classes, adds `positive` and `threshold`.
void add_decision(Json& json, const Targets& targets, double threshold);

}  // namespace vnet::app
