#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "vnet/dataset/rows.hpp"
#include "vnet/metrics/evaluation.hpp"
#include "vnet/train/pass.hpp"

namespace vnet {

/// Class probabilities, or values in the file's units, of (rows, `Objective::width()`).
using Predictions = xt::xtensor<double, 2>;

struct Scored {
  Predictions predictions;
  double loss = 0;  ///< The mean over rows, unweighted; 0 if they have no targets.
};

/// Runs a network or an ensemble in inference mode. A row's result does not depend on the rows
/// around it.
class Scorer {
 public:
  /// The arguments must outlive the scorer, which sees later changes to the parameters.
  Scorer(std::span<Sequential> members, Parameters& parameters, const LossOptions& loss,
         const Objective& objective)
      : members_(members), parameters_(&parameters), loss_(loss), objective_(&objective) {}

  [[nodiscard]] Scored score(const Dataset& data, const RowList& rows);
  /// Adds the rows of all ranks, which must call it together.
  void score(const Rows& rows, Evaluation& evaluation);
  /// Writes (rows, width) predictions and returns the loss. Only a larger batch than before
  /// allocates.
  double score_into(const Dataset& data, std::span<const std::uint32_t> rows,
                    std::span<double> predictions);

 private:
  std::span<Sequential> members_;
  Parameters* parameters_;
  LossOptions loss_;
  const Objective* objective_;
  std::optional<Pass> pass_;
  bool pass_has_loss_ = false;
  std::vector<float> outputs_;
};

}  // namespace vnet
