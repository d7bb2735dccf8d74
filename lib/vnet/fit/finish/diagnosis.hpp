#pragma once

#include <optional>
#include <span>
#include <string>

#include "vnet/engine/train/epoch.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/health.hpp"

namespace vnet {

/// How the training of a spec's first network ended.
struct Ending {
  bool has_diverged = false;  ///< Then nothing else is known.
  std::span<const LayerHealth> health{};
  std::span<const Epoch> history{};
  double training_skill = 0;
};

/// Whether the config chose the layers, and they start from drawn weights.
[[nodiscard]] inline bool is_by_hand(const Prepared& prepared) {
  return prepared.recipe.request.empty() && !prepared.spec.init_from;
}

/// What keeps the network from learning, and the flags that mend it, if its figures show that.
[[nodiscard]] std::optional<std::string> diagnose(const Prepared& prepared, const Spec& spec,
                                                  const Ending& ending, const Device& device);

}  // namespace vnet
