#pragma once

#include <span>

#include "vnet/data/targets/targets.hpp"
#include "vnet/model/metrics/totals.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

// How each objective is scored, a row at a time.

/// All that apply, in the order of reports.
[[nodiscard]] std::vector<Metric> metrics_for(const Targets& targets);
/// The few that suit the task best, of which no two say the same.
[[nodiscard]] std::vector<Metric> leading_metrics(const Targets& targets);
/// The metric that tells models apart best, and the one that people ask for first.
[[nodiscard]] Metric error_metric(const Targets& targets);
[[nodiscard]] Metric headline_metric(const Targets& targets);

/// A row's truth as scoring keeps it: its one class, or else a value for each column.
void append_observed(const Targets& targets, std::span<const double> truth,
                     std::vector<double>& observed);
[[nodiscard]] inline std::size_t observed_width(const Targets& targets) {
  return targets.picks_one_class() ? 1 : targets.point_width();
}
/// What a perfect prediction would be for one output.
[[nodiscard]] inline double actual_output(const Targets& targets, std::span<const double> observed,
                                          std::size_t output) {
  if (targets.picks_one_class()) return observed.front() == static_cast<double>(output) ? 1 : 0;
  return observed[targets.quantiles.empty() ? output : 0];
}

/// Adds a row whose weight `totals.rows` counts already.
void tally_row(const Targets& targets, std::span<const double> prediction,
               std::span<const double> observed, double threshold, double weight, Totals& totals);
/// Adds the loss that a regression's row would have with the `naive` prediction.
void tally_naive(const Targets& targets, std::span<const double> naive,
                 std::span<const double> observed, double weight, std::size_t kind, Totals& totals);
/// How much the model's loss weighs a class, where training had these shares of the classes.
[[nodiscard]] double class_weight(const Targets& targets, std::span<const double> shares,
                                  std::size_t class_index);
/// The model's own loss on the rows, over that of the naive prediction.
[[nodiscard]] double error_over_naive(const Targets& targets, const Totals& totals,
                                      std::span<const double> naive);
/// Whether a class counts in a mean over classes, given whether the rows have it at all.
[[nodiscard]] bool is_averaged(const Targets& targets, std::size_t class_index, bool occurs);
/// Appends a prediction as choices between outcomes that exclude each other, and returns how many
/// outcomes each has.
std::size_t append_choices(const Targets& targets, std::span<const double> prediction,
                           std::vector<double>& outcomes);

}  // namespace vnet
