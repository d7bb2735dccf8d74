#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace vnet {

/// A bottom-k sketch keeps the lowest fingerprints of a set of rows. That is all of a small set,
/// and a random sample of a large one. Other rows are sampled by the same cut, so overlaps can be
/// estimated.
class BottomKSketch {
 public:
  static constexpr std::size_t capacity = 4'096;

  BottomKSketch() = default;
  /// Takes any number of fingerprints, in any order.
  explicit BottomKSketch(std::vector<std::uint64_t> fingerprints);

  [[nodiscard]] BottomKSketch with(std::span<const std::uint64_t> more) const;

  /// Whether `contains` is right about this fingerprint.
  [[nodiscard]] bool can_tell(std::uint64_t fingerprint) const {
    return lowest_.size() < capacity || fingerprint <= lowest_.back();
  }
  [[nodiscard]] bool contains(std::uint64_t fingerprint) const {
    return can_tell(fingerprint) && std::ranges::binary_search(lowest_, fingerprint);
  }
  [[nodiscard]] bool excludes(std::uint64_t fingerprint) const {
    return can_tell(fingerprint) && !contains(fingerprint);
  }
  [[nodiscard]] const std::vector<std::uint64_t>& lowest() const { return lowest_; }

 private:
  std::vector<std::uint64_t> lowest_;
};

}  // namespace vnet
