#pragma once

#include <optional>

#include "vnet/fit/prepare/starting_weights.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// A config as the user meant it: with a seed, and with what it inherits.
struct Request {
  Config config;
  Spec spec;
  std::optional<StartingWeights> start{};
  bool leaves_rate_open = false;  ///< Whether it trains on from a model, at no stated rate.

  /// The model that training starts from, if any.
  [[nodiscard]] const ModelData* parent() const { return start ? start->model() : nullptr; }
};

/// `seed` is used if the config has none.
[[nodiscard]] Spec seeded_spec(const Config& config, std::uint64_t seed);
[[nodiscard]] Request make_request(const Config& config, std::uint64_t seed, Notes& notes);

}  // namespace vnet
