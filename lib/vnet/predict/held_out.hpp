#pragma once

#include <optional>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/dataset/rows.hpp"
#include "vnet/metrics/gates.hpp"
#include "vnet/model/model_data.hpp"

// Scoring a saved model on rows that have targets.
namespace vnet {

/// The rows to score.
struct HeldOut {
  Source source;
  DataSpec reading;  ///< Its dialect, and any cell rules that replace a model's own.
  bool is_test_share =
      false;  ///< Only those rows of the source that the model held out for testing.
};

[[nodiscard]] Rows read_held_out(const HeldOut& rows, const ModelData& model, std::size_t threads,
                                 Notes& notes);

struct Baseline {
  Path file;
  std::optional<std::string> metric;
  double tolerance = 0;
};

/// Scores the baseline model on the same rows. Passes unless `scores` is worse by more than the
/// tolerance.
[[nodiscard]] Verdict compare_with_baseline(const Baseline& baseline, const HeldOut& held_out,
                                            const Rows& samples, const ModelData& scored,
                                            const Scores& scores, const Device& device);

/// A model's own data settings, with the dialect and the overrides of `reading`.
[[nodiscard]] DataSpec data_spec_for(const ModelData& model, const DataSpec& reading);

}  // namespace vnet
