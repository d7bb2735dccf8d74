#pragma once

#include <string>
#include <vector>

#include "vnet/model/metrics/estimates.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

/// How well a regression's prediction intervals hold rows that have targets.
struct Coverage {
  /// Some rows whose predictions of the first target are alike.
  struct Part {
    Interval predictions;
    double coverage = 0, width = 0;
  };

  double level;
  Estimates estimates{};  ///< In the order of `coverage_names`.
  std::vector<Part> fifths{};
};

/// `coverage` and `interval_width`: the means over the targets and, of several, each one's too.
[[nodiscard]] std::vector<std::string> coverage_names(const Targets& targets);

[[nodiscard]] Coverage measure_coverage(Runner& runner, const Rows& rows, double level);

}  // namespace vnet
