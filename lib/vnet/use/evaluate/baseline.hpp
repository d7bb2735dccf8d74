#pragma once

#include <optional>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/engine/compute/device.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/evaluate/held_out.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

// Comparing a model with an earlier one, on rows that neither has trained on.

struct Baseline {
  Model model;
  std::string name;  ///< What messages call it.
  std::optional<std::string> metric;
  double tolerance = 0;
};

/// With too few rows its figures are NaN, and it has not passed.
struct Comparison {
  std::string metric;
  double value;       ///< The baseline's.
  double difference;  ///< The model's less that.
  Interval interval;  ///< Of the difference.
  std::size_t rows;
  Verdict verdict;  ///< Passed unless the model is worse by more than the tolerance.
};

/// The model that is judged, and its rows.
struct Candidate {
  Runner& runner;
  double threshold;
  const HeldOut& held_out;
  const CheckedRows& rows;
};

[[nodiscard]] Comparison compare_with_baseline(const Baseline& baseline, const Candidate& candidate,
                                               const Device& device, Notes& notes);

}  // namespace vnet
