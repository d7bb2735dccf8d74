#pragma once

#include <string>

#include "vnet/fit/finish/finish.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/report/score_grid.hpp"

// Data and networks, described for people.
namespace vnet {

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
/// Gives the widths, the loss and the optimizer.
[[nodiscard]] std::string describe_training(const Prepared& prepared);
/// The same for a spec with other members.
[[nodiscard]] std::string describe_training(const Prepared& prepared, const Spec& spec);

/// The few scores that suit the task, or those that the config lists, and any that a gate names.
[[nodiscard]] Grid brief_score_grid(const Trained& trained);

}  // namespace vnet
