#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace vnet {

/// The lowest fingerprints of a set of rows. It knows a small set whole, and of a large one a
/// random part, which is the same part for any other rows that are held against it.
class RowSketch {
 public:
  static constexpr std::size_t capacity = 4'096;

  RowSketch() = default;
  /// Any number of them, in any order.
  explicit RowSketch(std::vector<std::uint64_t> fingerprints);

  [[nodiscard]] RowSketch with(std::span<const std::uint64_t> more) const;

  /// Whether `contains` is right about this fingerprint.
  [[nodiscard]] bool judges(std::uint64_t fingerprint) const {
    return lowest_.size() < capacity || fingerprint <= lowest_.back();
  }
  [[nodiscard]] bool contains(std::uint64_t fingerprint) const {
    return judges(fingerprint) && std::ranges::binary_search(lowest_, fingerprint);
  }
  [[nodiscard]] bool excludes(std::uint64_t fingerprint) const {
    return judges(fingerprint) && !contains(fingerprint);
  }
  [[nodiscard]] const std::vector<std::uint64_t>& lowest() const { return lowest_; }

 private:
  std::vector<std::uint64_t> lowest_;
};

}  // namespace vnet
