#include "vnet/data/targets/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vnet {

Targets with_fitted_scales(Targets targets, const Truth& truth, const RowList& rows) {
  if (targets.task() != Task::regression) return targets;

  for (std::size_t i = 0; i < targets.columns.size(); ++i) {
    std::vector<double> values;
    for (const std::uint32_t row : rows_having(truth, i, rows))
      values.push_back(targets.transformed(truth(row, i)));
    if (values.empty()) continue;
    const auto [lowest, highest] = std::ranges::minmax(values);
    Scaling& scaling = targets.columns[i].scaling;
    scaling = lowest == highest ? Scaling{lowest, 1} : standard_scaling(values);
    // In units of their mean, counts of any size start at an output of 0.
    if (targets.variance_power) scaling = {0, scaling.center > 0 ? scaling.center : 1};
  }
  return targets;
}

TargetRange natural_range(const Targets& targets, const Truth& truth, const RowList& rows) {
  const auto is_negative = [&](std::uint32_t row) {
    return std::ranges::any_of(row_of(truth, row), [](double value) { return value < 0; });
  };
  if (targets.task() != Task::regression || std::ranges::any_of(rows, is_negative)) return {};
  return {.min = 0};
}

Array encode_targets(const Targets& targets, const Truth& truth) {
  const std::size_t width = std::max(truth.shape(1), targets.quantiles.size());
  Array encoded = Array::from_shape({truth.shape(0), width});
  for (std::size_t row = 0; row < truth.shape(0); ++row) {
    const std::span values = row_of(truth, row);
    // Shares that were rounded in the file must still add up to 1 for the gradient to be right.
    const double total = targets.form == TargetForm::one_hot
                             ? std::accumulate(values.begin(), values.end(), 0.0)
                             : 1;
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t column = targets.quantiles.empty() ? i : 0;
      encoded(row, i) = static_cast<float>(
          targets.columns[column].scaling.apply(targets.transformed(values[column])) / total);
    }
  }
  // The loss has no place for an unknown label, and is then not reported.
  if (targets.admits_unknown_labels && targets.has_labels())
    std::ranges::replace(encoded.storage(), static_cast<float>(targets.classes.size()), 0.0F);
  return encoded;
}

}  // namespace vnet
