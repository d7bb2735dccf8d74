#include "vnet/core/radix_sort.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <utility>

#include "vnet/core/random.hpp"

namespace vnet::test {
namespace {

TEST_CASE("the radix sort orders as a stable sort does") {
  using Item = std::pair<double, int>;
  Random random(1);
  for (const double unit : {1.0, 0.1, 1e-310, 1e300}) {
    std::vector<Item> items{{-0.0, -1}, {HUGE_VAL, -2}, {-HUGE_VAL, -3}};
    for (int i = 0; i < 3'000; ++i) items.emplace_back(unit * std::round(300 * random.normal()), i);
    std::vector<Item> expected = items;
    std::ranges::stable_sort(expected, {}, &Item::first);
    radix_sort(items, &Item::first);
    CHECK(items == expected);
  }
}

}  // namespace
}  // namespace vnet::test
