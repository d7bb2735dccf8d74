#include "vnet/data/weights.hpp"

#include <fmt/core.h>

#include "vnet/core/error.hpp"
#include "vnet/data/targets.hpp"

namespace vnet {
namespace {

std::vector<double> weights_of_classes(const Truth& truth, const Targets& targets,
                                       const RowList& rows, const ClassWeights& wanted) {
  if (!targets.picks_one_class()) {
    throw Error(Failure::usage, "train.class_weight needs rows that have one class each",
                "remove it; data.weight weighs rows by a column");
  }
  std::vector<double> weights(targets.classes.size(), 1);
  if (wanted.balanced) {
    const std::vector<std::size_t> counts = count_classes(truth, rows, weights.size());
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = 1 / static_cast<double>(std::max<std::size_t>(counts[i], 1));
  }
  for (const auto& [label, weight] : wanted.by_label)
    weights[find_class(targets, label, "train.class_weight")] = weight;
  return weights;
}

}  // namespace

Array row_weights(const Table& table, const Truth& truth, const Targets& targets,
                  const RowList& training_rows, const ClassWeights& class_weights) {
  const std::vector<const Column*> columns = table.with_role(Role::weight);
  if (columns.empty() && !class_weights) return {};
  const std::vector<double> by_class =
      class_weights ? weights_of_classes(truth, targets, training_rows, class_weights)
                    : std::vector<double>();

  const auto weight_of = [&](std::uint32_t row) {
    const double own = columns.empty() ? 1 : columns.front()->value(row);
    if (std::isnan(own) || own < 0) {
      throw Error(Failure::file,
                  fmt::format("{}: the weight is {}", table.place_of(row, *columns.front()),
                              own < 0 ? "negative" : "missing"),
                  "give every training row a weight of at least 0");
    }
    return by_class.empty() ? own : own * by_class[class_of(truth, row)];
  };
  double total = 0;
  for (const std::uint32_t row : training_rows) total += weight_of(row);
  if (total == 0 || !std::isfinite(total)) {
    throw Error(
        Failure::file,
        fmt::format("{}: the weights of the training rows add up to {}", table.source, total),
        "check data.weight and train.class_weight");
  }

  Array weights = xt::zeros<float>({table.rows, std::size_t{1}});
  const double mean = total / static_cast<double>(training_rows.size());
  for (const std::uint32_t row : training_rows)
    weights(row, 0) = static_cast<float>(weight_of(row) / mean);
  return weights;
}

}  // namespace vnet
