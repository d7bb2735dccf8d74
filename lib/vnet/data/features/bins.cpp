#include "vnet/data/features/bins.hpp"

#include <algorithm>
#include <cmath>

namespace vnet {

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
  std::ranges::sort(values);
  // A value weighs the root of its count. With plain quantiles, a column that is mostly zero would
  // have no bins left for its other values.
  std::vector<double> distinct;
  std::vector<double> weight_up_to;
  for (auto first = values.begin(); first != values.end();) {
    const auto end = std::upper_bound(first, values.end(), *first);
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
  value = std::clamp(value, edges.front(), edges.back());
  const auto above = std::upper_bound(edges.begin() + 1, edges.end() - 1, value);
  const double below = *(above - 1);
  return static_cast<double>(above - 1 - edges.begin()) + (value - below) / (*above - below);
}

}  // namespace vnet
