#include "vnet/data/dataset/row_sketch.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace vnet {

RowSketch::RowSketch(std::vector<std::uint64_t> fingerprints) : lowest_(std::move(fingerprints)) {
  std::ranges::sort(lowest_);
  lowest_.erase(std::unique(lowest_.begin(), lowest_.end()), lowest_.end());
  lowest_.resize(std::min(lowest_.size(), capacity));
}

RowSketch RowSketch::with(std::span<const std::uint64_t> more) const {
  RowSketch sketch = *this;
  std::vector<std::uint64_t> fresh;
  const auto take_in = [&] {
    fresh.insert(fresh.end(), sketch.lowest_.begin(), sketch.lowest_.end());
    sketch = RowSketch(std::exchange(fresh, {}));
  };
  for (const std::uint64_t fingerprint : more) {
    if (sketch.excludes(fingerprint)) fresh.push_back(fingerprint);
    if (fresh.size() == capacity) take_in();
  }
  if (!fresh.empty()) take_in();
  return sketch;
}

}  // namespace vnet
