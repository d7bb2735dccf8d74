#pragma once

#include <functional>

#include "vnet/core/scores.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

/// How much worse a metric gets when one column of the file is shuffled between rows.
struct Importances {
  Metric metric;
  std::size_t rows;  ///< So many rows were used, which are a sample if there are many.
  Scores by_column;  ///< The largest first.
};

/// Of very many columns it measures only those in the blocks that matter most, so that its cost
/// grows no faster than they do. The others get 0. `go_on` is called as it works, and may throw.
[[nodiscard]] Importances permutation_importances(Runner& runner, const Rows& scored,
                                                  const std::function<void(double share)>& go_on);

}  // namespace vnet
