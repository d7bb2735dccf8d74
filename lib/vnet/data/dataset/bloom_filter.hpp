#pragma once

#include <cstdint>
#include <string>

namespace vnet {

/// A Bloom filter of fingerprints. It has no false negatives. Its false positive rate is about
/// 0.3%, and grows once it has reached its largest size.
class BloomFilter {
 public:
  /// Makes an empty filter, with room for so many rows.
  explicit BloomFilter(std::size_t rows);
  /// Restores a saved filter. `bits` must not be empty.
  BloomFilter(std::string bits, std::size_t hashes) : bits_(std::move(bits)), hashes_(hashes) {}

  void add(std::uint64_t fingerprint);
  [[nodiscard]] bool may_contain(std::uint64_t fingerprint) const;
  [[nodiscard]] double false_positive_rate() const;

  [[nodiscard]] const std::string& bits() const { return bits_; }
  [[nodiscard]] std::size_t hashes() const { return hashes_; }

  static constexpr std::size_t most_hashes = 16;

 private:
  [[nodiscard]] std::size_t bit_of(std::uint64_t hash, std::size_t index) const;

  std::string bits_;
  std::size_t hashes_;
};

}  // namespace vnet
