#pragma once

#include <cstdint>
#include <string>

namespace vnet {

/// A Bloom filter of fingerprints. It never misses a row that it was given, and takes about three
/// in a thousand others for one, or more once it has reached its largest size.
class RowFilter {
 public:
  /// Empty, with room for so many.
  explicit RowFilter(std::size_t rows);
  /// As it was saved. `bits` is not empty.
  RowFilter(std::string bits, std::size_t hashes) : bits_(std::move(bits)), hashes_(hashes) {}

  void add(std::uint64_t fingerprint);
  [[nodiscard]] bool may_contain(std::uint64_t fingerprint) const;
  /// The share of other rows that it takes for its own.
  [[nodiscard]] double false_share() const;

  [[nodiscard]] const std::string& bits() const { return bits_; }
  [[nodiscard]] std::size_t hashes() const { return hashes_; }

  static constexpr std::size_t most_hashes = 16;

 private:
  [[nodiscard]] std::size_t bit_of(std::uint64_t hash, std::size_t index) const;

  std::string bits_;
  std::size_t hashes_;
};

}  // namespace vnet
