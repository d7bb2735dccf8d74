#include "vnet/data/features/time_trend.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "vnet/data/series/calendar.hpp"
#include "vnet/data/table/dates.hpp"

namespace vnet {
namespace {

struct Mean {
  double sum = 0, count = 0;

  void add(double value) { *this = {sum + value, count + 1}; }
  [[nodiscard]] double value() const { return sum / count; }
};

constexpr std::size_t stretches = 5;

// For equally many times each, the mean rise since `lag` earlier, in a unit of time.
std::vector<double> rises_of(const std::map<double, Mean>& levels, double lag, double step) {
  std::vector<double> all;
  for (const auto& [time, level] : levels) {
    const auto earlier = levels.lower_bound(time - lag - step / 2);
    if (earlier->first < time && earlier->first <= time - lag + 2 * step)
      all.push_back((level.value() - earlier->second.value()) / (time - earlier->first));
  }
  if (all.size() < 2 * stretches) return {};
  std::array<Mean, stretches> means{};
  for (std::size_t i = 0; i < all.size(); ++i) means.at(i * stretches / all.size()).add(all[i]);
  std::vector<double> rises;
  for (const Mean& mean : means) rises.push_back(mean.value());
  return rises;
}

}  // namespace

double time_trend(std::span<const double> times, std::span<const double> values, bool are_dates) {
  std::map<double, Mean> levels;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!std::isnan(times[i])) levels[times[i]].add(values[i]);
  }
  std::vector<double> sorted;
  for (const auto& [time, level] : levels) sorted.push_back(time);
  if (sorted.size() < 2) return 0;
  const double span = sorted.back() - sorted.front();
  // A rise over a whole year has no season in it.
  const double lag =
      are_dates && span >= 1.5 * days_in_a_year ? days_in_a_year : span / (stretches + 1);
  const std::vector<double> rises = rises_of(levels, lag, usual_step(sorted));
  if (rises.empty()) return 0;

  double with_trend = 0;
  double without = 0;
  for (std::size_t i = 1; i < rises.size(); ++i) {
    if (rises[i] * rises.front() <= 0) return 0;
    const double foretold = (rises[i - 1] + rises[i < 2 ? 0 : i - 2]) / 2;
    with_trend += (rises[i] - foretold) * (rises[i] - foretold);
    without += rises[i] * rises[i];
  }
  // Rises that overlap agree by themselves, so they must agree more closely.
  const double most_error = span >= 4 * lag ? 0.35 : 0.04;
  return with_trend <= most_error * without
             ? (rises[stretches - 1] + rises[stretches - 2] + rises[stretches - 3]) / 3
             : 0;
}

}  // namespace vnet
