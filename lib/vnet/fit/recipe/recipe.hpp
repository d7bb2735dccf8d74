#pragma once

#include <string>
#include <vector>

#include "vnet/fit/prepare/partition.hpp"
#include "vnet/fit/prepare/problem.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// A config that lacked layers, with the recipe's choice for each key that it left out.
struct Recipe {
  Config config;
  /// If there are any, the config's members are the first of these, on a few folds, and trials have
  /// yet to choose the model's.
  std::vector<MemberSpec> settings{};
};

struct RecipeJob {
  const Config& config;
  const Spec& spec;
  const Problem& problem;
  const Partition& partition;
  bool may_hold_trials;
};

[[nodiscard]] Recipe default_recipe(const RecipeJob& job);

/// A hash of the keys that a recipe fills in or looks at, as the config gives them.
[[nodiscard]] std::string digest_of_request(const Config& config);
/// The keys that a recipe may have chosen, as a resolved spec has them.
[[nodiscard]] Json recipe_keys_of(const Spec& spec);

}  // namespace vnet
