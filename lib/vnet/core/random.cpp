#include "vnet/core/random.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <random>
#include <utility>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/math.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

// The hash of NumPy's SeedSequence: its multiplier moves on with every word.
class SeedHash {
 public:
  SeedHash(std::uint32_t start, std::uint32_t step) : multiplier_(start), step_(step) {}

  std::uint32_t operator()(std::uint32_t word) {
    word ^= multiplier_;
    multiplier_ *= step_;
    word *= multiplier_;
    return word ^ (word >> 16);
  }

 private:
  std::uint32_t multiplier_;
  std::uint32_t step_;
};

Pcg64 seeded_engine(std::uint64_t seed) {
  SeedHash absorb(0x43b0d7e5, 0x931e8875);
  std::array pool{absorb(static_cast<std::uint32_t>(seed)),
                  absorb(static_cast<std::uint32_t>(seed >> 32)), absorb(0), absorb(0)};
  for (std::size_t source = 0; source < pool.size(); ++source) {
    for (std::size_t target = 0; target < pool.size(); ++target) {
      if (source == target) continue;
      const std::uint32_t mixed = 0xca01f9dd * pool[target] - 0x4973f715 * absorb(pool[source]);
      pool[target] = mixed ^ (mixed >> 16);
    }
  }

  SeedHash emit(0x8b51f9dd, 0x58f38ded);
  std::array<std::uint64_t, 4> words{};
  for (std::size_t i = 0; i < 2 * words.size(); ++i) {
    words[i / 2] |= std::uint64_t{emit(pool[i % pool.size()])} << (i % 2 * 32);
  }
  return {Pcg64::Wide{words[0]} << 64 | words[1], Pcg64::Wide{words[2]} << 64 | words[3]};
}

double bell(double x) { return math::exp(-x * x / 2); }

// 256 slabs of equal area under the bell curve. Slab 0 is the base, with the tail beyond it.
struct Ziggurat {
  static constexpr std::size_t slabs = 256;
  static constexpr double tail_start = 3.6541528853610088;
  static constexpr double tail_area = 0.00032339576466332173;

  std::array<double, slabs> width{};
  std::array<double, slabs> inner_share{};  // of a slab's width that lies wholly under the curve
  std::array<double, slabs> height{};

  Ziggurat() {
    const double area = tail_start * bell(tail_start) + tail_area;
    width.back() = tail_start;
    for (std::size_t i = slabs - 2; i > 0; --i) {
      width[i] = std::sqrt(-2 * math::log(area / width[i + 1] + bell(width[i + 1])));
    }
    for (std::size_t i = 0; i < slabs; ++i) height[i] = bell(width[i]);
    for (std::size_t i = 1; i < slabs; ++i) inner_share[i] = width[i - 1] / width[i];
    width[0] = area / bell(tail_start);
    inner_share[0] = tail_start / width[0];
  }
};

}  // namespace

Random::Random(std::uint64_t seed) : engine_(seeded_engine(seed)) {}

double Random::uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

double Random::normal() {
  static const Ziggurat ziggurat;
  while (true) {
    const std::uint64_t bits = engine_();
    const std::size_t slab = bits & 0xff;
    const double sign = (bits & 0x100) != 0 ? -1 : 1;
    const std::uint64_t digits = (bits >> 9) & ((std::uint64_t{1} << 52) - 1);
    const double fraction = static_cast<double>(digits) * 0x1p-52;
    const double candidate = fraction * ziggurat.width[slab];
    if (fraction < ziggurat.inner_share[slab]) return sign * candidate;
    if (slab == 0) return (digits & 0x100) != 0 ? -normal_tail() : normal_tail();
    const double rise = ziggurat.height[slab - 1] - ziggurat.height[slab];
    if (rise * uniform() + ziggurat.height[slab] < bell(candidate)) return sign * candidate;
  }
}

double Random::normal_tail() {
  while (true) {
    const double beyond = -math::log1p(-uniform()) / Ziggurat::tail_start;
    if (-2 * math::log1p(-uniform()) > beyond * beyond) return Ziggurat::tail_start + beyond;
  }
}

// With 64 random bits for a 32-bit bound, the bias is below 2^-32 and needs no rejection loop.
std::uint32_t Random::below(std::uint32_t bound) {
  return static_cast<std::uint32_t>((Pcg64::Wide{engine_()} * bound) >> 64);
}

void Random::shuffle(std::span<std::uint32_t> items) {
  for (auto left = static_cast<std::uint32_t>(items.size()); left > 1; --left) {
    std::swap(items[left - 1], items[below(left)]);
  }
}

std::uint64_t fresh_seed() {
  if (const std::string_view given = environment_variable("VNET_SEED"); !given.empty()) {
    std::uint64_t seed = 0;
    if (const auto [end, error] = std::from_chars(given.begin(), given.end(), seed);
        error == std::errc{} && end == given.end())
      return seed;
    throw Error(Failure::usage, "VNET_SEED cannot be " + quote(given),
                "make it a whole number, or unset it");
  }
  return first_fresh_seed + std::random_device{}() % ((std::uint64_t{1} << 32) - first_fresh_seed);
}

}  // namespace vnet
