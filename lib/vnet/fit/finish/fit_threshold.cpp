#include "vnet/fit/finish/fit_threshold.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/model/metrics/ranking.hpp"

namespace vnet {

ThresholdFit cross_fit_threshold(const Evaluation& held_out, const ThresholdSpec& goal,
                                 double fallback, Notes& notes) {
  const std::vector<RankedRow> rows =
      held_out.ranked_rows(held_out.targets().positive, held_out.weighing());
  const Ranking ranking = rank(rows);
  const FittedThreshold fitted = fit_threshold(ranking, goal);
  ThresholdFit fit{fitted.value, fallback};
  for (std::size_t part = 0; part < Thresholds::parts; ++part) {
    std::vector<RankedRow> others = rows;
    std::erase_if(others,
                  [part](const RankedRow& row) { return row.cluster % Thresholds::parts == part; });
    if (std::ranges::any_of(others, &RankedRow::positive))
      fit.for_scoring.by_part.at(part) = fit_threshold(rank(std::move(others)), goal).value;
  }
  if (fitted.reached) return fit;

  const double best = std::ranges::max(ranking, {}, &Cut::precision).precision();
  fit.unmet_goal = {fmt::format("precision>={} (threshold)", goal.value), best, false};
  notes.warn(
      {Topic::settings},
      fmt::format(
          "no threshold reaches a precision of {} on the held-out rows; {:.4g} comes nearest",
          goal.value, fitted.value));
  return fit;
}

}  // namespace vnet
