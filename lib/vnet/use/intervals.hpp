#pragma once

#include <memory>
#include <span>
#include <vector>

#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// Returns each target's quantile of the conformal scores, which scales its bands to that coverage.
/// Refuses a model that cannot give that level, and says what would.
[[nodiscard]] std::vector<double> conformal_quantiles(const ModelData& model, double level);

/// Runs an interval model's network, always on the cpu. One serves one thread at a time.
class IntervalRunner {
 public:
  /// Both must outlive it.
  IntervalRunner(const IntervalModel& intervals, const Preprocessing& preprocessing);

  /// Makes the network's inputs for rows that have these predictions.
  [[nodiscard]] Dataset inputs_for(const Dataset& data, std::span<const std::uint32_t> rows,
                                   const Predictions& predictions) const;

  /// Returns a band for each target, row by row.
  [[nodiscard]] std::vector<IntervalModel::Band> bands(const Dataset& inputs,
                                                       std::span<const std::uint32_t> rows);

  /// Returns the prediction interval of each target, row by row, in the units of the data.
  [[nodiscard]] std::vector<Interval> intervals(const Dataset& data,
                                                std::span<const std::uint32_t> rows,
                                                const Predictions& predictions,
                                                std::span<const double> band_factors);

 private:
  const IntervalModel* intervals_;
  const Targets* targets_;
  OutputFrames frames_;
  std::unique_ptr<Backend> backend_ = make_backend({.threads = 1});
  Sequential network_;
  Parameters parameters_;
  Scorer scorer_;
};

}  // namespace vnet
