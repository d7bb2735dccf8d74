#include "vnet/data/targets/outliers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

constexpr std::size_t fewest_rows = 20;

// The share of the variance that comes from values above `bound`.
double variance_above(std::span<const double> values, double bound) {
  const auto [mean, deviation] = standard_scaling(values);
  double squares = 0;
  for (const double value : values) squares += value > bound ? (value - mean) * (value - mean) : 0;
  return squares / (deviation * deviation * static_cast<double>(values.size()));
}

}  // namespace

void review_values(const TargetValues& target, Notes& notes) {
  constexpr double wild_ranges = 20;
  const std::span values = target.values;
  if (values.size() < fewest_rows) return;
  // The bulk leaves out a hundredth at each end, and at least three values.
  const double edge = std::max(0.01, 3 / static_cast<double>(values.size() - 1));
  const double low = quantile(values, edge);
  const double high = quantile(values, 1 - edge);
  const auto is_wild = [&](double value) {
    return high > low && std::max(low - value, value - high) > wild_ranges * (high - low);
  };

  const std::string name = quote(target.column.name);
  if (const auto first = std::ranges::find_if(values, is_wild); first != values.end()) {
    const std::uint32_t row = target.rows[first - values.begin()];
    notes.finding(
        fmt::format("the target {} has {} far from all others, such as {} at {}; correct them, or "
                    "list a marker of gaps in data.missing",
                    name, counted(std::ranges::count_if(values, is_wild), "wild value"),
                    number_text(target.column.value(row)), target.table.place_of(row)));
  }
  const double lowest = std::ranges::min(values);
  const double median = quantile(values, 0.5);
  const bool is_skewed = high - median > 10 * (median - low);
  if (!target.are_transformed && lowest > 0 && is_skewed && variance_above(values, high) > 0.5) {
    notes.finding(
        fmt::format("the target {} has a long tail, whose few largest values make most of the "
                    "error; --set data.target_transform=log fits relative errors instead",
                    name));
  }
}

}  // namespace vnet
