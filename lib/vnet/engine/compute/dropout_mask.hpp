#pragma once

#include <cstdint>

#include "vnet/core/random.hpp"
#include "vnet/engine/compute/operations.hpp"

namespace vnet {

/// A counter-based generator, so that a mask depends on no thread count or order of work. The value
/// at (feature, sample) has the counter `sample * features + feature`.
struct DropoutMask {
  // The multipliers and shifts of Chris Wellons' lowbias32 hash.
  static constexpr std::uint32_t first_multiplier = 0x7feb352d;
  static constexpr std::uint32_t second_multiplier = 0x846ca68b;

  std::uint32_t offset;
  std::uint32_t whitening;
  std::int32_t threshold;  ///< A value is dropped if the top 24 bits of its hash are below this.
  float kept_scale;

  DropoutMask(const op::Dropout& dropout, std::uint64_t step)
      : offset(static_cast<std::uint32_t>(derive_seed(dropout.seed, SeedUse::step, step))),
        whitening(static_cast<std::uint32_t>(derive_seed(dropout.seed, SeedUse::step, step) >> 32)),
        threshold(static_cast<std::int32_t>(dropout.rate * 0x1p24F)),
        kept_scale(1 / (1 - dropout.rate)) {}

  [[nodiscard]] constexpr bool drops(std::uint32_t counter) const {
    std::uint32_t x = counter + offset;
    x = ((x ^ (x >> 16)) * first_multiplier) ^ whitening;
    x = (x ^ (x >> 15)) * second_multiplier;
    x = (x ^ (x >> 16)) * first_multiplier;
    return static_cast<std::int32_t>(x >> 8) < threshold;
  }
};

}  // namespace vnet
