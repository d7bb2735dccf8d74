#pragma once

#include <string_view>

#include "vnet/core/tensor_source.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

/// All of a panel but its summaries.
[[nodiscard]] Json write_panel(const Panel& panel);
/// The summaries, as (targets times series, floats of one).
[[nodiscard]] Array summary_table(const Panel& panel);

/// Gives nothing if the parts contradict each other, or the features and targets of
/// `preprocessing`.
[[nodiscard]] std::optional<Panel> read_panel(const Json& json, const Array& summaries,
                                              const Preprocessing& preprocessing);

}  // namespace vnet
