#pragma once

#include <span>
#include <string>
#include <vector>

#include "vnet/core/scores.hpp"
#include "vnet/model/health.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/use/evaluate/baseline.hpp"
#include "vnet/use/evaluate/drift.hpp"
#include "vnet/use/evaluate/segments.hpp"

namespace vnet {

using Grid = std::vector<std::vector<std::string>>;

/// The grid as indented lines. The first `text_columns` are aligned left, and the others right.
[[nodiscard]] std::string aligned(const Grid& rows, std::size_t text_columns = 1);

/// The first scores for a line of progress, each after two blanks.
[[nodiscard]] std::string first_scores(const Scores& scores, std::size_t most = 2);

/// Scores as rows of text: the heads, then a row for each metric with a column for each set of
/// rows. The estimates, which are of the last set, add their intervals and the naive scores.
[[nodiscard]] Grid score_grid(const Scores& scores, const Estimates& estimates = {});

/// The segments of one column after another, each with its first few scores.
[[nodiscard]] std::vector<Grid> segment_grids(std::span<const Segment> segments);

[[nodiscard]] Grid health_grid(const Health& health);
[[nodiscard]] Grid drift_grid(std::span<const ColumnDrift> columns);

[[nodiscard]] std::string interval_text(const Interval& interval);
[[nodiscard]] std::string comparison_text(const Comparison& comparison);

}  // namespace vnet
