#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "vnet/core/row_list.hpp"
#include "vnet/data/series/panel.hpp"

namespace vnet {

/// A table's rows, placed in a panel. Each list has an entry for each row.
struct SeriesRows {
  std::vector<std::uint32_t> series{};
  std::vector<double> steps{};  ///< A row without a time has NaN.
  std::vector<double> weights{};
  std::vector<double> lines{};  ///< The followed columns add this, and the values are without it.
  std::vector<std::vector<double>> values{};  ///< Each target has a list, with NaN for a gap.

  /// Those of the rows that have a time, for each of so many series, in the order of their steps.
  [[nodiscard]] std::vector<RowList> by_series(const RowList& rows, std::size_t count) const;
};

/// A row, as it looks from a step before it.
struct Question {
  std::uint32_t row;
  double origin;  ///< Nothing after this step is known.
};

/// Is called for the index of each question, on any thread.
using Answer = std::function<void(std::size_t question, const Outlook&)>;

/// Carries a target's summaries on through the `observed` rows that are later than they are, and
/// returns them. On the way it answers each question with the outlook at its origin.
std::vector<Summary> replay(const Panel& panel, std::size_t target, const SeriesRows& rows,
                            const RowList& observed, std::span<const Question> questions,
                            const Answer& answer, std::size_t threads);

}  // namespace vnet
