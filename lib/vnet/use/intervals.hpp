#pragma once

#include <memory>
#include <span>
#include <vector>

#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// For each target, how far its bands are stretched to hold so large a share of new rows. Refuses a
/// model that cannot give that level, and says what would.
[[nodiscard]] std::vector<double> stretches_for(const ModelData& model, double level);

/// An interval model's network at work, always on the cpu. One serves one thread at a time.
class IntervalRunner {
 public:
  /// Both must outlive it.
  IntervalRunner(const IntervalModel& intervals, const Preprocessing& preprocessing);

  /// What the network takes for rows that have these predictions.
  [[nodiscard]] Dataset inputs_for(const Dataset& data, std::span<const std::uint32_t> rows,
                                   const Predictions& predictions) const;

  /// Row by row, one for each target.
  [[nodiscard]] std::vector<IntervalModel::Band> bands(const Dataset& inputs,
                                                       std::span<const std::uint32_t> rows);

  /// Row by row, the prediction interval of each target, in the units of the data.
  [[nodiscard]] std::vector<Interval> intervals(const Dataset& data,
                                                std::span<const std::uint32_t> rows,
                                                const Predictions& predictions,
                                                std::span<const double> stretches);

 private:
  const IntervalModel* intervals_;
  const Targets* targets_;
  std::unique_ptr<Backend> backend_ = make_backend({.threads = 1});
  Sequential network_;
  Parameters parameters_;
  Scorer scorer_;
};

}  // namespace vnet
