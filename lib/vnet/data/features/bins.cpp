#include "vnet/data/features/bins.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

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

// A radix sort. One that compares mispredicts every other branch, and took a fifth of the time that
// a wide table needs to load.
void sort_by_bytes(std::span<double> values) {
  constexpr std::size_t fewest_values = 1'000;
  if (values.size() < fewest_values) return std::sort(values.begin(), values.end());
  const auto key_of = [](double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    return bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
  };
  // Whole numbers differ in few of their bytes.
  std::uint64_t varying = 0;
  for (const double value : values) varying |= key_of(value) ^ key_of(values.front());
  std::vector<double> spare(values.size());
  std::span<double> from = values;
  std::span<double> to = spare;
  for (int shift = 0; shift < 64; shift += 8) {
    if ((varying >> shift & 0xff) == 0) continue;
    std::array<std::uint32_t, 256> starts{};
    for (const double value : from) ++starts[key_of(value) >> shift & 0xff];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const double value : from) to[starts[key_of(value) >> shift & 0xff]++] = value;
    std::swap(from, to);
  }
  if (from.data() != values.data()) std::ranges::copy(from, values.begin());
}

}  // namespace

std::vector<double> fit_edges(std::span<double> values, std::size_t bins) {
  // More values than this move no edge that matters, and sorting them would outlast reading them.
  constexpr std::size_t most_sorted = 50'000;
  if (values.size() > most_sorted) {
    const auto [lowest, highest] = std::ranges::minmax(values);
    for (std::size_t i = 0; i < most_sorted; ++i)
      values[i] = values[i * values.size() / most_sorted];
    values = values.first(most_sorted);
    values.front() = lowest;
    values.back() = highest;
  }
  sort_by_bytes(values);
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
