#pragma once

#include <optional>

#include "vnet/core/notes.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

struct ThresholdFit {
  double threshold;        ///< From all of the rows.
  Thresholds for_scoring;  ///< Those same rows.
  std::optional<Verdict> unmet_goal{};
};

/// `fallback` decides rows whose fellows have no positive among them.
[[nodiscard]] ThresholdFit cross_fit_threshold(const Evaluation& held_out,
                                               const ThresholdSpec& goal, double fallback,
                                               Notes& notes);

}  // namespace vnet
