#include "vnet/data/dataset/row_weights.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "vnet/core/error.hpp"
#include "vnet/data/targets/targets.hpp"

namespace vnet {
namespace {

std::vector<double> weights_of_classes(const Truth& truth, const Targets& targets,
                                       const RowList& rows, const ClassWeights& wanted,
                                       const std::function<double(std::size_t row)>& weight_of) {
  if (targets.strata() == 1) {
    throw Error(Failure::usage, "train.class_weight needs rows that have one class each",
                "remove it; data.weight weighs rows by a column");
  }
  std::vector<double> weights(targets.strata(), 1);
  if (wanted.balanced) {
    std::vector<double> totals(weights.size());
    for (const std::uint32_t row : rows)
      totals[stratum_of(targets, row_of(truth, row))] += weight_of(row);
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = totals[i] > 0 ? 1 / totals[i] : 1;
  }
  for (const auto& [label, weight] : wanted.by_label)
    weights[find_class(targets, label, "train.class_weight")] = weight;
  return weights;
}

}  // namespace

RowWeights::RowWeights(const Table& table, const Truth& truth, const Targets& targets,
                       const RowList& training_rows, const ClassWeights& class_weights)
    : targets_(&targets) {
  if (table.with_role(Role::weight).empty() && !class_weights) return;
  if (class_weights)
    by_class_ = weights_of_classes(truth, targets, training_rows, class_weights,
                                   [&](std::size_t row) { return unscaled(table, truth, row); });
  double total = 0;
  for (const std::uint32_t row : training_rows) total += unscaled(table, truth, row);
  if (total == 0 || !std::isfinite(total)) {
    throw Error(Failure::file,
                fmt::format("{}: the weights of the training rows add up to {}", table.source,
                            total == 0 ? "zero" : "infinity"),
                "check data.weight and train.class_weight");
  }
  mean_ = total / static_cast<double>(training_rows.size());
}

double RowWeights::unscaled(const Table& table, const Truth& truth, std::size_t row) const {
  const auto column = std::ranges::find(table.columns, Role::weight, &Column::role);
  const double own = column == table.columns.end() ? 1 : column->value(row);
  if (std::isnan(own) || own < 0) {
    throw Error(Failure::file,
                fmt::format("{}: the weight is {}", table.place_of(row, *column),
                            own < 0 ? "negative" : "missing"),
                "give every training row a weight of at least 0");
  }
  return by_class_.empty() ? own : own * by_class_[stratum_of(*targets_, row_of(truth, row))];
}

RowList resampled_by_weight(std::span<const RowFacts> facts, const RowList& rows) {
  double total = 0;
  for (const std::uint32_t row : rows) total += facts[row].weight;
  if (!(total > 0) || !std::isfinite(total)) return {};
  RowList resampled;
  double reached = 0;
  for (const std::uint32_t row : rows) {
    reached += facts[row].weight;
    resampled.resize(
        static_cast<std::size_t>(std::llround(reached / total * static_cast<double>(rows.size()))),
        row);
  }
  return resampled;
}

}  // namespace vnet
