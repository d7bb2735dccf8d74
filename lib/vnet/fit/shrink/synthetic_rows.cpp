#include "vnet/fit/shrink/synthetic_rows.hpp"

#include <algorithm>
#include <cmath>

namespace vnet {
namespace {

// This share of the values comes from any row at all, so that the student meets rare mixtures too.
constexpr double stray_share = 0.03;
constexpr std::uint32_t most_neighbour_tries = 24;

// No value lies between a gap, a marked number, a date or a flag and another value.
bool can_be_mixed(const Feature& feature, double one, double other) {
  return feature.is_quantity() && !std::isnan(one) && !std::isnan(other) &&
         (std::min(one, other) > feature.lowest || std::max(one, other) < feature.highest);
}

double distance(const Feature& feature, double one, double other) {
  if (!feature.is_numeric()) return one == other ? 0 : 1;
  if (std::isnan(one) || std::isnan(other)) return std::isnan(one) == std::isnan(other) ? 0 : 1;
  return std::min(
      std::abs(feature.input_scaling().apply(one) - feature.input_scaling().apply(other)), 2.0);
}

}  // namespace

std::span<const double> RowSynthesizer::any_real_row() {
  return {&(*real_)(random_.below(static_cast<std::uint32_t>(real_->shape(0))), 0),
          features_.size()};
}

// The nearest of a few random rows costs far less than the nearest of all, and varies more.
std::span<const double> RowSynthesizer::neighbour_of(std::span<const double> row) {
  std::span<const double> nearest = row;
  double least = HUGE_VAL;
  for (std::uint32_t tries = 1 + random_.below(most_neighbour_tries); tries > 0; --tries) {
    const std::span other = any_real_row();
    double sum = 0;
    for (std::size_t j = 0; j < row.size() && sum < least; ++j)
      sum += distance(features_[j], row[j], other[j]);
    if (sum >= least) continue;
    nearest = other;
    least = sum;
  }
  return nearest;
}

void RowSynthesizer::make(std::span<double> row) {
  const std::span own = any_real_row();
  const std::span neighbour = neighbour_of(own);
  const double reach = random_.uniform() / 2;
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (random_.uniform() < stray_share) {
      row[j] = any_real_row()[j];
    } else if (random_.uniform() < reach) {
      const bool is_mixed =
          can_be_mixed(features_[j], own[j], neighbour[j]) && random_.below(2) == 0;
      row[j] = is_mixed ? std::lerp(own[j], neighbour[j], random_.uniform()) : neighbour[j];
    } else {
      row[j] = own[j];
    }
  }
}

}  // namespace vnet
