#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace vnet {

/// A stable sort by a number that a `double` holds, and that is no NaN. One that compares
/// mispredicts every other branch, and takes several times as long.
template <class Item, class Key>
void radix_sort(std::vector<Item>& items, const Key& key) {
  constexpr std::size_t fewest_items = 1'000;
  if (items.size() < fewest_items) {
    std::ranges::stable_sort(items, {}, key);
    return;
  }
  constexpr int digit_bits = 11;
  constexpr std::uint64_t digit_mask = (1U << digit_bits) - 1;
  const auto bits_of = [&](const Item& item) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    const auto bits = std::bit_cast<std::uint64_t>(std::invoke(key, item) + 0.0);  // -0 is 0
    return (bits & sign) != 0 ? 0 - bits : bits | sign;
  };
  // Whole numbers differ in few of their bits.
  std::uint64_t varying = 0;
  for (const Item& item : items) varying |= bits_of(item) ^ bits_of(items.front());
  std::vector<Item> sorted(items.size());
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    varying &= ~(digit_mask << shift);
    std::array<std::uint32_t, digit_mask + 1> starts{};
    for (const Item& item : items) ++starts[bits_of(item) >> shift & digit_mask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Item& item : items) sorted[starts[bits_of(item) >> shift & digit_mask]++] = item;
    items.swap(sorted);
  }
}

}  // namespace vnet
