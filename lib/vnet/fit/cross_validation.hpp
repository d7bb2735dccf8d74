#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/metrics/gates.hpp"

namespace vnet {

struct FoldResult {
  std::size_t training_rows;
  std::size_t rows;
  Scores scores;
};

struct CrossValidation {
  std::vector<FoldResult> folds;
  Scores means;
  Scores deviations;  ///< The sample standard deviation over the folds.
};

struct CrossValidationJob {
  std::size_t folds;
  std::uint64_t seed;                  ///< Used if the config has none.
  std::span<const Requirement> gates;  ///< Their metrics are checked and reported.
  std::function<void(const Prepared&)> first_prepared;
  std::function<void(std::size_t index, const FoldResult&)> fold_done;
  const DataColumns* columns = nullptr;  ///< Rows in memory, in place of `data.train`.
};

/// Fits the preprocessing and trains afresh for each fold. Test rows are in none of them.
/// Ranks take whole folds in turn.
[[nodiscard]] CrossValidation cross_validate(const Config& config, const CrossValidationJob& job,
                                             const Device& device, Notes& notes, Ranks& ranks);

}  // namespace vnet
