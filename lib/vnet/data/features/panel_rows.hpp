#pragma once

#include <vector>

#include "vnet/data/features/encoder.hpp"
#include "vnet/data/series/replay.hpp"

// From a typed table to a panel's series. The table's features must be the encoder's.
namespace vnet {

/// Adds the series that the panel lacks, and that at least two of these rows have.
void add_series(Panel& panel, const Table& table, const RowList& rows, const Encoder& encoder);

/// Finds each row's series and step. Its values are its encoded targets, less the lines of the
/// columns that the baseline follows.
[[nodiscard]] SeriesRows place_rows(const Panel& panel, const Table& table, const Truth& truth,
                                    const Encoder& encoder);

/// Writes a row's naive forecasts of one target, in the file's units, into its row of
/// `Dataset::naive`. They are NaN if the row is not later than the outlook of its series.
void write_naive_forecasts(const Outlook& outlook, const SeriesRows& rows, std::size_t row,
                           const TargetPast& past, const Targets& targets, std::size_t target,
                           double* naive);

}  // namespace vnet
