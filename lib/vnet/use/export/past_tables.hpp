#pragma once

#include <vector>

#include "vnet/data/series/panel.hpp"

namespace vnet {

/// A target's outlooks as both exports hold them. Each has a row in the order of the panel's ids,
/// and the last row is for unknown series.
struct PastTables {
  std::vector<double> figures;
  std::vector<float> effects;

  PastTables(const Panel& panel, const TargetPast& past) {
    std::vector<std::uint32_t> order = panel.order();
    order.push_back(static_cast<std::uint32_t>(order.size()));
    for (const std::uint32_t series : order) {
      const Outlook& outlook = past.outlooks[series];
      figures.insert(figures.end(), outlook.figures.begin(), outlook.figures.end());
      effects.insert(effects.end(), outlook.effects.begin(), outlook.effects.end());
    }
  }
};

}  // namespace vnet
