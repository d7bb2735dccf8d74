#include "vnet/data/features/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "vnet/core/digest.hpp"
#include "vnet/core/math.hpp"

namespace vnet {
namespace {

constexpr std::size_t pools = 8;

float as_float(double value) {
  constexpr double largest = 1e38;
  return static_cast<float>(std::clamp(value, -largest, largest));
}

double index_of(std::span<const double> expected, std::span<const double> found) {
  const double expected_rows = std::accumulate(expected.begin(), expected.end(), 0.0);
  const double found_rows = std::accumulate(found.begin(), found.end(), 0.0);
  if (expected_rows == 0 || found_rows == 0) return 0;
  // An empty bin is no proof that its share is 0, so none counts as less than half a row.
  const double least = std::clamp(0.5 / std::min(expected_rows, found_rows), 1e-4, 0.05);
  double index = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double before = std::max(expected[i] / expected_rows, least);
    const double after = std::max(found[i] / found_rows, least);
    index += (after - before) * math::log(after / before);
  }
  // Chance alone gives an index that follows chi-squared. Among few rows that could pass the usual
  // bound, so the excess of its 99.9% point over the bound is taken off.
  constexpr double usual_bound = 0.25;
  const auto freedom = static_cast<double>(std::max<std::ptrdiff_t>(
      std::ranges::count_if(expected, [](double rows) { return rows > 0; }) - 1, 1));
  const double by_chance =
      (freedom + 3.1 * std::sqrt(2 * freedom) + 5.7) * (1 / expected_rows + 1 / found_rows);
  return std::max(index - std::max(by_chance - usual_bound, 0.0), 0.0);
}

}  // namespace

Histogram Histogram::with_edges(std::vector<double> edges) {
  const std::size_t bins = edges.size() + 1;
  return {.edges = std::move(edges), .counts = std::vector<double>(bins)};
}

Histogram Histogram::for_numbers(std::vector<double> values, double slack) {
  constexpr std::size_t deciles = 10;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  for (double& value : values) value = as_float(value);
  std::ranges::sort(values);
  std::set<double> edges;
  for (std::size_t i = 0; i <= deciles && !values.empty(); ++i) {
    const double value = values[i * (values.size() - 1) / deciles];
    const bool is_common =
        2 * deciles * std::ranges::equal_range(values, value).size() >= values.size();
    const double room = slack * (values.back() - values.front());
    if (i < deciles || is_common) edges.insert(value - room);
    if (i == deciles || is_common) edges.insert(std::nextafter(as_float(value + room), HUGE_VALF));
  }
  return with_edges({edges.begin(), edges.end()});
}

Histogram Histogram::for_categories(std::vector<std::string> common) {
  const std::size_t bins = common.size() + pools;
  return {.common = std::move(common), .counts = std::vector<double>(bins)};
}

Histogram Histogram::emptied() const { return {edges, common, std::vector<double>(counts.size())}; }

void Histogram::add_number(double value, double count) {
  (std::isnan(value) ? gaps
                     : counts[std::ranges::upper_bound(edges, as_float(value)) - edges.begin()]) +=
      count;
}

void Histogram::add_category(const std::string& key, double count) {
  const auto own = static_cast<std::size_t>(std::ranges::find(common, key) - common.begin());
  (key.empty() ? gaps
               : counts[own < common.size() ? own : own + Digest().add(key).value() % pools]) +=
      count;
}

void Histogram::add(const Histogram& more) {
  std::ranges::transform(counts, more.counts, counts.begin(), std::plus{});
  gaps += more.gaps;
}

bool Histogram::is_consistent() const {
  return std::ranges::is_sorted(edges) &&
         std::ranges::all_of(counts, [](double count) { return count >= 0; }) && gaps >= 0;
}

double stability_index(const Histogram& expected, const Histogram& found) {
  const auto with_gaps = [](const Histogram& histogram) {
    std::vector<double> counts = histogram.counts;
    counts.push_back(histogram.gaps);
    return counts;
  };
  return std::max(index_of(with_gaps(expected), with_gaps(found)),
                  index_of(expected.counts, found.counts));
}

double stability_index(const Histogram& expected, double expected_rows, const Histogram& found,
                       double found_rows) {
  return index_of(std::array{expected_rows, expected.rows() - expected_rows},
                  std::array{found_rows, found.rows() - found_rows});
}

}  // namespace vnet
