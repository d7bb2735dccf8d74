#pragma once

#include <functional>

#include "vnet/fit/prepare/prepared_rows.hpp"
#include "vnet/fit/prepare/starting_weights.hpp"
#include "vnet/fit/recipe/recipe.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/recorded_rows.hpp"
#include "vnet/model/networks.hpp"

namespace vnet {

/// Scales the learning rate of a parent where no trial can tell what more would do.
inline constexpr double untried_rate_factor = 0.01;

/// How the same config would have done on a series' later stretches, from only the rows before
/// each.
struct Backtests {
  RecordedRows predicted;
  std::vector<double> spreads;  ///< Each row has that of its frame for each target, or 1.
};

/// A config resolved against its data: all is checked and read, and nothing is trained. It never
/// changes again.
struct Prepared {
  Spec spec;
  Preprocessing preprocessing;
  double threshold = 0.5;  ///< Until one is fitted.
  PreparedRows rows;
  bool cross_fits = false;  ///< Whether text models or statistics were fitted to these rows.
  std::optional<StartingTensors> start{};
  RecipeOutcome recipe{};
  bool tries_rates = false;  ///< Whether trials have yet to choose how far to move from a parent.

  // Of a series.
  bool has_naive_forecasts = false;
  /// Empty if the run needs no backtests. The second argument asks for a quicker recipe.
  std::function<Prepared(Fold, bool)> prepare_backtest{};
  Backtests backtests{};  ///< Once they have run.

  // For people.
  Schema schema{};
  std::string task_reason{};              ///< Why the task is what it is.
  std::vector<Interval> target_ranges{};  ///< Of a regression, in all rows.
  bool has_extreme_targets = false;
  bool is_too_small_to_score = false;  ///< Whether the recipe found no rows to hold out.
  double load_seconds = 0;
  std::size_t file_rows = 0;

  [[nodiscard]] const Targets& targets() const { return preprocessing.targets; }
  /// With their first weights, for the spec or one that differs in its members.
  [[nodiscard]] Members networks_for(const Spec& proposed) const;
  /// The model that such a spec will give, without its weights.
  [[nodiscard]] ModelData model_for(const Spec& proposed) const;
};

using SharedPrepared = std::shared_ptr<const Prepared>;

struct PrepareJob {
  std::uint64_t seed = 0;  ///< Used if the config has none.
  std::size_t threads = 1;
  Share share{};  ///< Of a lone network's rows on disk, if several processes will train it.
  SharedTable* shared = nullptr;
  std::optional<Fold> fold{};
  bool without_test =
      false;  ///< Test rows are still set aside, but not scored, nor their file read.
  Extent extent = Extent::whole;           ///< What is tried first.
  const DataColumns* columns = nullptr;    ///< In place of `data.train`.
  const ResolvedRecipe* recipe = nullptr;  ///< Of the checkpoint that the run will resume.
  bool may_hold_trials = true;
  const DataColumns* validation_columns = nullptr;  ///< In place of `data.validation`.
  bool needs_all_folds = false;  ///< Whether every training row must get an out-of-fold prediction.
};

[[nodiscard]] Prepared prepare(const Config& config, const PrepareJob& job, Notes& notes);
/// Reads, splits and encodes the config's rows as a checkpoint says, and infers nothing.
[[nodiscard]] Prepared prepare_as_recorded(const Config& config, const RecordedRun& run,
                                           const PrepareJob& job, Notes& notes);

}  // namespace vnet
