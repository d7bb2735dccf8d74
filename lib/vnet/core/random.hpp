#pragma once

#include <pcg_random.hpp>

#include <cstdint>
#include <span>

namespace vnet {

/// Draws what NumPy's `default_rng(seed)` draws, so no result depends on a standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed);

  /// Uniform in [0, 1).
  double uniform();
  double normal();
  /// Uniform in [0, bound).
  std::uint32_t below(std::uint32_t bound);
  void shuffle(std::span<std::uint32_t> items);

 private:
  double normal_tail();

  pcg64 engine_;
};

/// What a derived seed is for. The values are part of every model's bytes.
enum class SeedUse : std::uint8_t { layer = 1, shuffle = 2, split = 3, step = 4, importance = 5 };

/// An independent seed for the `index`th thing of a kind.
[[nodiscard]] constexpr std::uint64_t derive_seed(std::uint64_t seed, SeedUse use,
                                                  std::uint64_t index) {
  // SplitMix64's finaliser, once per ingredient.
  const auto mix = [](std::uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  };
  return mix(mix(mix(seed) ^ static_cast<std::uint64_t>(use)) ^ index);
}

/// From the system's entropy; 32 bits, so that it is easy to type and survives any JSON tool.
[[nodiscard]] std::uint64_t fresh_seed();

}  // namespace vnet
