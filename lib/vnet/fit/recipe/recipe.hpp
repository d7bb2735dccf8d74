#pragma once

#include <string>
#include <vector>

#include "vnet/fit/prepare/partition.hpp"
#include "vnet/fit/prepare/problem.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// What a recipe leaves for the search to know.
struct RecipeOutcome {
  std::string request{};  ///< A digest of what the config gave itself. Empty if it had its layers.
  bool has_trials = false;             ///< Whether the members are only candidates, on a few folds.
  std::vector<MemberSpec> settings{};  ///< All that a time budget could try.
  std::size_t in_second_round = 0;     ///< So many of the first settings are not yet members.
};

/// A config that lacked layers, with the recipe's choice for each key that it left out.
struct Recipe {
  Config config;
  RecipeOutcome outcome{};
};

struct RecipeJob {
  const Config& config;
  const Spec& spec;
  const Problem& problem;
  const Partition& partition;
  bool may_hold_trials;
  bool needs_all_folds;  ///< Whether every training row must get an out-of-fold prediction.
  Notes& notes;
  bool has_past;              ///< Whether the network forecasts from the past of each series.
  std::size_t reconstructed;  ///< An autoencoder gives back so many inputs, and any other none.
};

/// `earlier` is what a checkpoint's recipe chose, which holds if the config asks for the same.
[[nodiscard]] Recipe default_recipe(const RecipeJob& job, const ResolvedRecipe* earlier);

/// The keys that a recipe may have chosen, as a resolved spec has them.
[[nodiscard]] Json recipe_keys_of(const Spec& spec);

}  // namespace vnet
