#include "vnet/data/table/statistics.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "vnet/core/math.hpp"
#include "vnet/core/random.hpp"

namespace vnet {
namespace {

// Four interleaved sums in a fixed order: the same bytes everywhere, without waiting on each add.
template <class Term>
double sum_of(std::span<const double> values, const Term& term) {
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= values.size(); i += sums.size()) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += term(values[i + j]);
  }
  for (; i < values.size(); ++i) sums[0] += term(values[i]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// The values between two bounds, and how many lie below. If the bounds are equal, as in a column of
// few values, it has only the count of those in between.
struct Bracket {
  std::size_t below = 0, count = 0;
  double low = 0;
  std::vector<double> inside;
};

// Selection mispredicts a branch for every other value. So a sample first brackets the quantile,
// and one pass without branches keeps the few values in between.
Bracket bracket_quantile(std::span<const double> values, double share) {
  constexpr std::size_t samples = 512;
  constexpr std::size_t margin = 36;  // over three standard deviations of the sample's rank
  if (values.size() < 16 * samples) return {};
  std::array<double, samples> sample{};
  for (std::size_t i = 0; i < samples; ++i) sample[i] = values[i * values.size() / samples];
  std::ranges::sort(sample);
  const auto middle = static_cast<std::size_t>(share * (samples - 1));
  const double low = sample[middle - std::min(middle, margin)];
  const double high = sample[std::min(middle + margin, samples - 1)];

  Bracket bracket{.low = low, .inside = {}};
  if (low < high) bracket.inside.reserve(values.size() / samples * 3 * margin);
  std::array<double, samples> kept{};
  for (std::size_t first = 0; first < values.size(); first += samples) {
    std::size_t count = 0;
    for (const double value : values.subspan(first, std::min(samples, values.size() - first))) {
      kept[count] = value;
      count += static_cast<std::size_t>((value >= low) & (value <= high));
      bracket.below += static_cast<std::size_t>(value < low);
    }
    bracket.count += count;
    if (low < high) bracket.inside.insert(bracket.inside.end(), kept.data(), kept.data() + count);
  }
  return bracket;
}

}  // namespace

Scaling standard_scaling(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = sum_of(values, [](double x) { return x; }) / count;
  return {mean,
          std::sqrt(sum_of(values, [mean](double x) { return (x - mean) * (x - mean); }) / count)};
}

double correlation(std::span<const double> a, std::span<const double> b) {
  const Scaling of_a = standard_scaling(a);
  const Scaling of_b = standard_scaling(b);
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += of_a.apply(a[i]) * of_b.apply(b[i]);
  return sum / static_cast<double>(a.size());
}

double correlation_in_errors(std::span<const double> a, std::span<const double> b) {
  const double r = correlation(a, b);
  return r * std::sqrt(static_cast<double>(a.size() - 2) / std::max(1 - r * r, 1e-12));
}

double thinning(std::span<const double> rows) {
  std::vector<double> running(rows.size());
  std::partial_sum(rows.begin(), rows.end(), running.begin());
  const auto middle = std::ranges::lower_bound(running, running.back() / 2) - running.begin();
  std::vector<double> distances;
  std::vector<double> rarities;
  for (const double count : rows) {
    distances.push_back(static_cast<double>(std::abs(std::ssize(distances) - middle)));
    rarities.push_back(-math::log(count));
  }
  return correlation_in_errors(distances, rarities);
}

bool are_round(std::span<const double> values) {
  const auto count = [&](double modulus, double rest) {
    return std::ranges::count_if(values, [&](double x) { return std::fmod(x, modulus) == rest; });
  };
  return 2 * std::max(count(5, 0), count(10, 9)) >= std::ssize(values);
}

std::vector<double> spread_sample(std::span<const double> values) {
  constexpr std::size_t most = 50'000;
  if (values.size() <= most) return {values.begin(), values.end()};
  std::vector<double> sample(most);
  Random random(0);
  const auto count = static_cast<std::uint32_t>(values.size());
  for (std::size_t i = 0; i < most; ++i)
    sample[i] = values[(i * count + random.below(count)) / most];
  return sample;
}

double quantile(std::span<const double> values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const auto rank = static_cast<std::size_t>(place);
  auto [below, count, low, inside] = bracket_quantile(values, share);
  if (rank < below || rank + 1 >= below + count) {
    below = 0;
    inside.assign(values.begin(), values.end());
  }
  if (inside.empty()) return low;
  const auto lower = inside.begin() + static_cast<std::ptrdiff_t>(rank - below);
  std::ranges::nth_element(inside, lower);
  const double beyond = place - std::floor(place);
  return beyond == 0 ? *lower
                     : *lower + beyond * (*std::min_element(lower + 1, inside.end()) - *lower);
}

}  // namespace vnet
