#pragma once

#include "vnet/data/features/encoder.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

[[nodiscard]] inline bool can_have_trends(const Targets& targets) {
  return targets.task() == Task::regression && targets.columns.size() == 1 &&
         !targets.variance_power;
}

/// The features, with a trend for each number along which a regression's one target follows a
/// straight line up to an end of its range. A series' time gets one only if its past bears that
/// out. Looks at no row but those given.
[[nodiscard]] std::vector<Feature> with_trends(const Preprocessing& preprocessing,
                                               const Table& table, const Truth& truth,
                                               const RowList& rows);

}  // namespace vnet
