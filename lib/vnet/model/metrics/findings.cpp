#include "vnet/model/metrics/findings.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <string>

#include "vnet/core/text.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/metrics/totals.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

void note_duplicates(const Evaluation& evaluation, std::string_view rows, Notes& notes) {
  const Totals& totals = evaluation.totals();
  if (!are_many_duplicates(totals.duplicates, totals.judged)) return;

  Totals others;
  for (std::size_t row = 0; row < evaluation.kept_rows(); ++row) {
    if (evaluation.is_surely_new(row))
      evaluation.tally(evaluation.kept(row), Weighing::equal, others);
  }
  const Metric metric = headline_metric(evaluation.targets());
  const std::string rest =
      others.rows == 0
          ? "so the scores say nothing about rows that are new"
          : fmt::format("and on {} without one the {} is {:.4g}",
                        counted(static_cast<std::size_t>(others.rows), "row"), metric_names(metric),
                        traits_of(metric).of_all({evaluation.targets(), others, {}}));
  notes.caveat(
      {Topic::duplicates},
      fmt::format(
          "{:.0f}% of the {} have a duplicate, with the same features, among the training rows, "
          "{}; twin_share gates on this",
          100 * totals.duplicates / totals.judged, rows, rest));
}

bool is_no_better_than_naive(const Evaluation& evaluation) {
  constexpr double negligible = 0.001;
  constexpr double slight = 0.1;
  const double skill = score_of(evaluation, Metric::skill);
  if (!(skill < slight)) return false;
  return skill < negligible ||
         find_estimate(estimate(evaluation, std::array{Metric::skill}), "skill")->interval.low <= 0;
}

bool lacks_positives(const Targets& targets, const Rows& rows) {
  const std::optional<std::size_t> positive = targets.positive_class();
  return positive && rows && rows->count_strata(targets)[*positive] == 0;
}

}  // namespace vnet
