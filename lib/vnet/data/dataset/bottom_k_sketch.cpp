#include "vnet/data/dataset/bottom_k_sketch.hpp"

#include <utility>

namespace vnet {

BottomKSketch::BottomKSketch(std::vector<std::uint64_t> fingerprints)
    : lowest_(std::move(fingerprints)) {
  std::ranges::sort(lowest_);
  lowest_.erase(std::unique(lowest_.begin(), lowest_.end()), lowest_.end());
  lowest_.resize(std::min(lowest_.size(), capacity));
}

BottomKSketch BottomKSketch::with(std::span<const std::uint64_t> more) const {
  BottomKSketch sketch = *this;
  std::vector<std::uint64_t> fresh;
  const auto take_in = [&] {
    fresh.insert(fresh.end(), sketch.lowest_.begin(), sketch.lowest_.end());
    sketch = BottomKSketch(std::exchange(fresh, {}));
  };
  for (const std::uint64_t fingerprint : more) {
    if (sketch.excludes(fingerprint)) fresh.push_back(fingerprint);
    if (fresh.size() == capacity) take_in();
  }
  if (!fresh.empty()) take_in();
  return sketch;
}

}  // namespace vnet
