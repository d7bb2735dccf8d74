#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/features/output_frames.hpp"
#include "vnet/engine/train/pass.hpp"
#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// Class probabilities, or values in the file's units, of (rows, `Targets::width()`).
using Predictions = xt::xtensor<double, 2>;

/// Runs a network or an ensemble in inference mode. A row's result does not depend on the rows
/// around it.
class Scorer {
 public:
  /// The arguments must outlive the scorer, which sees later changes to the parameters.
  Scorer(std::span<Sequential> members, Parameters& parameters, const LossOptions& loss,
         const Targets& targets, std::vector<double> weights = {}, OutputFrames frames = {})
      : members_(members),
        weights_(std::move(weights)),
        frames_(std::move(frames)),
        parameters_(&parameters),
        loss_(loss),
        targets_(&targets) {}

  [[nodiscard]] const OutputFrames& frames() const { return frames_; }

  [[nodiscard]] Predictions predict(const Dataset& data, const RowList& rows);

  /// Visits the rows of all ranks, which must call it together.
  void score(const Rows& rows, const std::function<void(const ScoredRow&)>& visit);
  void score(const Rows& rows, Evaluation& evaluation, const ProgressHook& progress = {});

  /// Writes (rows, width) predictions and, if there is room for them, the rows' losses. Only a
  /// larger batch than before allocates.
  void score_into(const Dataset& data, std::span<const std::uint32_t> rows,
                  std::span<double> predictions, std::span<float> losses = {});

  /// The network's outputs before the link, with any frame undone, as (rows, outputs).
  [[nodiscard]] Array outputs(const Dataset& data, std::span<const std::uint32_t> rows);

 private:
  Pass& pass_for(const Dataset& data, std::size_t rows);
  void run(Pass& pass, const Dataset& data, std::span<const std::uint32_t> rows, float* outputs);

  std::span<Sequential> members_;
  std::vector<double> weights_;
  OutputFrames frames_;
  Parameters* parameters_;
  LossOptions loss_;
  const Targets* targets_;
  std::optional<Pass> pass_;
  bool pass_has_loss_ = false;
  bool pass_has_run_ = false;
  std::vector<float> outputs_;
};

}  // namespace vnet
