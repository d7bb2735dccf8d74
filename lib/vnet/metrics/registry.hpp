#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/metrics/evaluation.hpp"
#include "vnet/metrics/scores.hpp"
#include "vnet/nn/layer_traits.hpp"

namespace vnet {

// The metrics, as scikit-learn defines them, and the names of their scores.

struct MetricTraits {
  Metric metric;
  bool higher_is_better;
  double (*of_all)(const Evaluation&);
  /// If there is one, several outputs are also scored one by one.
  double (*of_output)(const Evaluation&, std::size_t output) = nullptr;
};

[[nodiscard]] const MetricTraits& traits_of(Metric metric);

/// A score's name, cut into the rows that it is about and what is measured on them.
struct ScoreName {
  std::string prefix;  ///< `train_`, `fold_`, `val_`, `test_` or empty.
  std::string base;    ///< `loss`, `rmse` or `rmse.<target>`.

  explicit ScoreName(const std::string& name);

  /// Nothing for `loss`.
  [[nodiscard]] std::optional<Metric> metric() const;
};

[[nodiscard]] bool higher_is_better(const std::string& score_name);

/// The names that `scores_of` gives, `loss` first.
[[nodiscard]] std::vector<std::string> score_names(const Objective& objective,
                                                   std::span<const Metric> metrics);
[[nodiscard]] Scores scores_of(const Evaluation& evaluation, std::span<const Metric> metrics);
[[nodiscard]] double score_of(const Evaluation& evaluation, Metric metric);

}  // namespace vnet
