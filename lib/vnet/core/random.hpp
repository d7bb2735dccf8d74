#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace vnet {

/// O'Neill's PCG XSL-RR 128/64.
class Pcg64 {
 public:
  using Wide = __uint128_t;

  Pcg64(Wide start, Wide stream) : increment_(stream << 1 | 1), state_(start + increment_) {
    advance();
  }

  std::uint64_t operator()() {
    advance();
    return std::rotr(static_cast<std::uint64_t>(state_ >> 64 ^ state_),
                     static_cast<int>(state_ >> 122));
  }

 private:
  void advance() {
    state_ = state_ * (Wide{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645) + increment_;
  }

  Wide increment_;
  Wide state_;
};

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

  Pcg64 engine_;
};

/// What a derived seed is for. The values are part of every model's bytes.
enum class SeedUse : std::uint8_t {
  layer = 1,
  shuffle = 2,
  split = 3,
  step = 4,
  importance = 5,
  member = 6,
  trial = 7,
  sample = 8,
  augmentation = 9,
};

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

/// Whether item `index` of a stream stays in a random sample of it that was halved so many times.
[[nodiscard]] constexpr bool survives(std::uint64_t index, int halvings) {
  return halvings == 0 || std::countr_zero(derive_seed(0, SeedUse::sample, index)) >= halvings;
}

/// A lone network takes the run's own seed.
[[nodiscard]] constexpr std::uint64_t member_seed(std::uint64_t seed, std::size_t index,
                                                  std::size_t count) {
  return count == 1 ? seed : derive_seed(seed, SeedUse::member, index);
}

/// Seeds that vnet draws itself are from here up to 2^32. They all hold out the same rows.
inline constexpr std::uint64_t first_fresh_seed = 4'000'000'000;

/// VNET_SEED, or else from the system's entropy: 32 bits, so that it is easy to type and survives
/// any JSON tool.
[[nodiscard]] std::uint64_t fresh_seed();

}  // namespace vnet
