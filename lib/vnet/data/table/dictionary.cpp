#include "vnet/data/table/dictionary.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace vnet {

std::uint32_t Dictionary::add(std::string_view text, std::size_t times) {
  if (2 * entries_.size() >= slots_.size()) grow();
  const std::uint64_t hash = XXH3_64bits(text.data(), text.size());
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  while (slots_[slot] != 0 &&
         (entries_[slots_[slot] - 1].hash != hash || (*this)[slots_[slot] - 1] != text)) {
    slot = (slot + 1) & mask;
  }
  if (slots_[slot] == 0) {
    entries_.push_back({hash, characters_.size(), static_cast<std::uint32_t>(text.size()), 0});
    characters_ += text;
    slots_[slot] = static_cast<std::uint32_t>(entries_.size());
  }
  entries_[slots_[slot] - 1].uses += static_cast<std::uint32_t>(times);
  return slots_[slot] - 1;
}

void Dictionary::grow() {
  // Sparse from the start: with few categories, a lookup then nearly always hits at once.
  constexpr std::size_t fewest_slots = 128;
  slots_.assign(std::max(2 * slots_.size(), fewest_slots), 0);
  const std::size_t mask = slots_.size() - 1;
  for (std::uint32_t index = 0; index < entries_.size(); ++index) {
    std::size_t slot = entries_[index].hash & mask;
    while (slots_[slot] != 0) slot = (slot + 1) & mask;
    slots_[slot] = index + 1;
  }
}

void Dictionary::clear() {
  characters_.clear();
  entries_.clear();
  std::ranges::fill(slots_, 0);
}

}  // namespace vnet
