#include "vnet/fit/shrink/made_up_rows.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/data/features/marks.hpp"

namespace vnet {
namespace {

// One value in so many comes from any row at all, so that rare mixtures are met too.
constexpr double stray_share = 0.03;
constexpr std::uint32_t most_neighbour_tries = 24;

// A gap, a marked number, a date and a flag have nothing between them and another.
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

ValueRows value_rows_of(const Table& table, const RowList& rows, const Encoder& encoder) {
  const std::vector<Feature>& features = encoder.preprocessing().features;
  ValueRows all = ValueRows::from_shape({rows.size(), features.size()});
  if (table.pixels) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::copy_n(&(*table.pixels)(rows[i], 0), features.size(), &all(i, 0));
    return all;
  }
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  for (std::size_t j = 0; j < features.size(); ++j) {
    const std::vector<double> values = encoder.values_of(j, *columns[j], rows);
    for (std::size_t i = 0; i < rows.size(); ++i)
      all(i, j) = pack_mark({values[i], features[j].flag_of(columns[j]->mark(rows[i]))});
  }
  return all;
}

std::span<const double> RowMaker::any_real_row() {
  return {&(*real_)(random_.below(static_cast<std::uint32_t>(real_->shape(0))), 0),
          features_.size()};
}

// The nearest of a few.
std::span<const double> RowMaker::neighbour_of(std::span<const double> row) {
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

void RowMaker::make(std::span<double> row) {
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
