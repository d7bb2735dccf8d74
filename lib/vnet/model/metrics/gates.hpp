#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/core/scores.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// The outcome of a requirement, a baseline comparison or strictness.
struct Verdict {
  std::string rule;
  double value = 0;
  bool passed = false;
};

/// Refuses a name that is no score of these targets, and adds its metric to `metrics` if need be.
/// `place` says in messages where the name stood.
void demand_score(const std::string& base, const Targets& targets, const DataSpec& data,
                  const std::string& place, std::vector<Metric>& metrics);

/// The same for a score that chooses among models, and so must be best at one of its ends.
void demand_ordered_score(const std::string& base, const Targets& targets, const DataSpec& data,
                          const std::string& place, std::vector<Metric>& metrics);

/// The same for a gate's metric.
void demand_gate(const Requirement& gate, const Targets& targets, const DataSpec& data,
                 std::vector<Metric>& metrics);

/// Each requirement's `metric` must be the exact name of one of the scores.
[[nodiscard]] std::vector<Verdict> judge(std::span<const Requirement> requirements,
                                         const Scores& scores);

}  // namespace vnet
