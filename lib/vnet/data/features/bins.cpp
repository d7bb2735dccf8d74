#include "vnet/data/features/bins.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "vnet/core/radix_sort.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// Binary searches whose steps do not branch on the values. Each step waits for the one before it,
// so several searches take hardly longer than one.
template <std::size_t size>
void search_together(std::span<const double> edges, std::span<double, size> values) {
  std::array<const double*, size> bins;
  bins.fill(edges.data());
  for (std::size_t count = edges.size() - 1; count > 1; count -= count / 2) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i)
      bins[i] += static_cast<std::size_t>(bins[i][count / 2] <= values[i]) * (count / 2);
  }
  for (std::size_t i = 0; i < size; ++i) {
    const double value = std::min(std::max(values[i], edges.front()), edges.back());
    values[i] = static_cast<double>(bins[i] - edges.data()) +
                (value - bins[i][0]) / (bins[i][1] - bins[i][0]);
  }
}

}  // namespace

std::vector<double> fit_edges(std::span<const double> all, std::size_t bins) {
  std::vector<double> values = spread_sample(all);
  if (values.size() < all.size()) {
    values.front() = std::reduce(all.begin(), all.end(), HUGE_VAL, std::ranges::min);
    values.back() = std::reduce(all.begin(), all.end(), -HUGE_VAL, std::ranges::max);
  }
  radix_sort(values, std::identity{});
  // A value weighs the root of its count. With plain quantiles, a column that is mostly zero would
  // have no bins left for its other values.
  std::vector<double> distinct;
  std::vector<double> weight_up_to;
  for (auto first = values.begin(); first != values.end();) {
    const auto end =
        std::find_if(first, values.end(), [&](double value) { return value != *first; });
    weight_up_to.push_back((distinct.empty() ? 0 : weight_up_to.back()) +
                           std::sqrt(static_cast<double>(end - first)));
    distinct.push_back(*first);
    first = end;
  }
  if (distinct.size() < 3) return {};
  if (distinct.size() <= bins + 1) return distinct;

  std::vector<double> edges{distinct.front()};
  for (std::size_t bin = 1; bin < bins; ++bin) {
    const double weight =
        weight_up_to.back() * static_cast<double>(bin) / static_cast<double>(bins);
    edges.push_back(
        distinct[std::ranges::lower_bound(weight_up_to, weight) - weight_up_to.begin()]);
  }
  edges.push_back(distinct.back());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

double position_among(std::span<const double> edges, double value) {
  search_together(edges, std::span<double, 1>(&value, 1));
  return value;
}

void to_positions_among(std::span<const double> edges, std::span<double> values) {
  constexpr std::size_t together = 8;
  for (; values.size() >= together; values = values.subspan(together))
    search_together(edges, values.first<together>());
  for (double& value : values) value = position_among(edges, value);
}

}  // namespace vnet
