#pragma once

#include "vnet/dataset/rows.hpp"
#include "vnet/metrics/scores.hpp"
#include "vnet/predict/runner.hpp"

namespace vnet {

/// How much worse a metric gets when one column of the file is shuffled between rows.
struct Importances {
  Metric metric;
  std::size_t rows;  ///< That were used: a sample, if there are many.
  Scores by_column;  ///< The largest first.
};

[[nodiscard]] Importances permutation_importances(Runner& runner, const Rows& rows);

}  // namespace vnet
