#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/features/preprocessing.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/train/epoch.hpp"

namespace vnet {

/// The outcome of a requirement, a baseline comparison or strictness.
struct Verdict {
  std::string rule;
  double value = 0;
  bool passed = false;
};

/// A score's name, cut into the rows that it is about and what is measured on them.
struct ScoreName {
  std::string prefix;  ///< `train_`, `fold_`, `val_`, `test_` or empty.
  std::string base;

  explicit ScoreName(const std::string& name);
};

/// Refuses a name that is no score of these targets, and adds its metric to `metrics` if need be.
/// `place` says in messages where the name stood.
void demand_score(const std::string& base, const Targets& targets, const std::string& place,
                  std::vector<Metric>& metrics);

/// Each requirement's `metric` must be the exact name of one of the scores.
[[nodiscard]] std::vector<Verdict> judge(std::span<const Requirement> requirements,
                                         const Scores& scores);

}  // namespace vnet
