#include "vnet/data/features/cross_fitting.hpp"

#include <algorithm>

#include "vnet/data/table/statistics.hpp"
#include "vnet/data/targets/encoding.hpp"

namespace vnet {

CrossSets::CrossSets(bool by_time) {
  constexpr unsigned all = (1U << cross_groups) - 1;
  std::vector<unsigned> masks{all};
  for (std::size_t group = 0; group < cross_groups; ++group) {
    for (std::size_t judged = 0; judged < cross_groups; ++judged) {
      const unsigned mask = (by_time ? (1U << group) - 1 : all & ~(1U << group)) & ~(1U << judged);
      if (std::ranges::count(masks, mask) == 0) masks.push_back(mask);
      sets_.at(group).at(judged) =
          static_cast<std::size_t>(std::ranges::find(masks, mask) - masks.begin());
    }
  }
  for (std::size_t group = 0; group < cross_groups; ++group) {
    for (std::size_t set = 0; set < masks.size(); ++set)
      holding_.at(group).at(set) = static_cast<float>(masks[set] >> group & 1U);
  }
}

void add_signals(Supervision& supervision, const Targets& targets, const Truth& truth) {
  const RowList& rows = supervision.rows;
  RowList outputs = all_rows(targets.point_width());
  if (targets.strata() > 1) {
    const std::vector<std::size_t> counts = count_strata(targets, truth, rows);
    if (outputs.size() > most_signals)
      std::ranges::stable_sort(outputs, std::greater{},
                               [&](std::uint32_t output) { return counts[output]; });
    if (targets.positive_class()) outputs = {1};
  }
  outputs.resize(std::min(outputs.size(), most_signals));

  const Array encoded = encode_targets(targets, truth);
  supervision.signals.resize({rows.size(), outputs.size()});
  std::vector<double> values(rows.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    double sum = 0;
    double gaps = 0;  // by weight
    for (std::size_t row = 0; row < rows.size(); ++row) {
      values[row] =
          targets.has_labels()
              ? static_cast<float>(encoded(rows[row], 0) == static_cast<float>(outputs[i]))
              : encoded(rows[row], outputs[i]);
      if (std::isnan(values[row])) {
        gaps += supervision.weights[row];
      } else {
        sum += values[row] * supervision.weights[row];
      }
    }
    // A missing target is taken for the mean, which says nothing either way.
    const double known = static_cast<double>(rows.size()) - gaps;
    const double mean = known > 0 ? sum / known : 0;
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, mean);
    const Scaling scaling{mean, standard_scaling(values).scale};
    for (std::size_t row = 0; row < rows.size(); ++row)
      supervision.signals(row, i) = static_cast<float>(scaling.apply(values[row]));
  }
}

}  // namespace vnet
