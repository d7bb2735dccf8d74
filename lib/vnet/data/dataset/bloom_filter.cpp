#include "vnet/data/dataset/bloom_filter.hpp"

#include <algorithm>
#include <bit>

#include "vnet/core/machine.hpp"
#include "vnet/core/math.hpp"
#include "vnet/core/random.hpp"

namespace vnet {
namespace {

// Twelve bits for a row are two bytes in a model's file. A small table can afford more.
std::size_t bytes_for(std::size_t rows) {
  constexpr std::size_t affordable = 24 << 10;
  const double largest = std::min(12e6, memory_limit() / 32);
  return std::clamp(std::max(rows * 3 / 2, std::min(4 * rows, affordable)), std::size_t{64},
                    static_cast<std::size_t>(largest));
}

}  // namespace

BloomFilter::BloomFilter(std::size_t rows)
    : bits_(bytes_for(rows), '\0'),
      // The best count is ln 2 for each bit that a row has.
      hashes_(std::clamp<std::size_t>(bits_.size() * 11 / (2 * rows + 1), 1, most_hashes)) {}

std::size_t BloomFilter::bit_of(std::uint64_t hash, std::size_t index) const {
  const std::uint64_t mixed = hash + index * std::rotl(hash, 32);
  return static_cast<std::size_t>(__uint128_t{mixed} * (8 * bits_.size()) >> 64);
}

void BloomFilter::add(std::uint64_t fingerprint) {
  const std::uint64_t hash = derive_seed(0, SeedUse::sample, fingerprint);
  for (std::size_t i = 0; i < hashes_; ++i) {
    const std::size_t bit = bit_of(hash, i);
    bits_[bit / 8] = static_cast<char>(bits_[bit / 8] | 1 << bit % 8);
  }
}

bool BloomFilter::may_contain(std::uint64_t fingerprint) const {
  const std::uint64_t hash = derive_seed(0, SeedUse::sample, fingerprint);
  for (std::size_t i = 0; i < hashes_; ++i) {
    const std::size_t bit = bit_of(hash, i);
    if ((bits_[bit / 8] >> bit % 8 & 1) == 0) return false;
  }
  return true;
}

double BloomFilter::false_positive_rate() const {
  std::size_t set = 0;
  for (const char byte : bits_) set += std::popcount(static_cast<unsigned char>(byte));
  return math::whole_power(static_cast<double>(set) / static_cast<double>(8 * bits_.size()),
                           hashes_);
}

}  // namespace vnet
