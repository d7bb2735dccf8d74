#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/scores.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/ranking.hpp"
#include "vnet/model/metrics/totals.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

// The metrics, as scikit-learn defines them, and the names of their scores.

/// All that a metric is computed from.
struct Measured {
  const Targets& targets;
  const Totals& totals;
  std::span<const double> naive;
};

/// The values that a metric can take, and which of them are best.
enum class Bounds : std::uint8_t {
  share,        ///< From 0 to 1, the higher the better.
  bad_share,    ///< From 0 to 1, the lower the better.
  error,        ///< From 0 up.
  gain,         ///< From 0 up, the higher the better.
  at_most_one,  ///< 1 less a ratio of errors.
  around_zero,  ///< Of either sign, the nearer to 0 the better.
};

struct MetricTraits {
  Metric metric;
  Bounds bounds;
  double (*of_all)(const Measured&);
  /// If there is one, several outputs are also scored one by one.
  double (*of_output)(const Measured&, std::size_t output) = nullptr;
};

[[nodiscard]] const MetricTraits& traits_of(Metric metric);

inline constexpr std::string_view weighted_prefix = "weighted_";
inline constexpr std::string_view unweighted_prefix = "unweighted_";

/// A score's name, cut into the rows that it is about and what is measured on them.
struct ScoreName {
  std::string prefix;  ///< `train_`, `fold_`, `part_`, `val_`, `test_` or empty.
  std::string base;    ///< `loss`, `rmse`, `rmse.<target>` or `weighted_rmse`.

  explicit ScoreName(const std::string& name);

  [[nodiscard]] bool is_weighted() const { return base.starts_with(weighted_prefix); }
  [[nodiscard]] bool is_unweighted() const { return base.starts_with(unweighted_prefix); }
  /// The base without a word on weights.
  [[nodiscard]] std::string bare() const;
  /// Nothing for `loss`.
  [[nodiscard]] std::optional<Metric> metric() const;
  [[nodiscard]] Bounds bounds() const;
};

[[nodiscard]] bool higher_is_better(const std::string& score_name);

/// Of rows without weights, an `unweighted_` name means the bare one. `fold_` and `part_` both
/// mean the out-of-fold scores that there are.
[[nodiscard]] std::optional<double> score_called(const Scores& scores, const std::string& name);

/// The bare names that `scores_of` may give, `loss` first.
[[nodiscard]] std::vector<std::string> score_names(const Targets& targets,
                                                   std::span<const Metric> metrics);

/// The evaluation's totals, with the scores of ranks if the metrics need them. `influence` is as
/// for `rank_scores`.
[[nodiscard]] Totals ranked_totals(const Evaluation& evaluation, Weighing weighing,
                                   std::span<const Metric> metrics,
                                   std::span<RankScores> influence = {});

/// In the order of `score_names`.
[[nodiscard]] std::vector<double> measure(const Measured& measured,
                                          std::span<const Metric> metrics);

/// Without `twin_share` if the training rows are unknown, and without `kappa` if a regression's
/// targets are no grades.
[[nodiscard]] std::vector<Metric> measurable(const Evaluation& evaluation,
                                             std::span<const Metric> metrics);

/// If the rows have weights, the bare scores are weighted, and both kinds follow under their full
/// names.
[[nodiscard]] Scores scores_of(const Evaluation& evaluation, std::span<const Metric> metrics);
/// By weight if the rows have weights.
[[nodiscard]] double score_of(const Evaluation& evaluation, Metric metric);

}  // namespace vnet
