#pragma once

#include <span>
#include <vector>

#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/histogram.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

// A summary of the training rows, with which new rows are compared. It has no real row.

/// These count the given rows into a histogram for each feature, or one for all values of images.
[[nodiscard]] std::vector<Histogram> profile_columns(const Table& table, const RowList& rows,
                                                     bool case_sensitive, std::size_t threads);
[[nodiscard]] Histogram profile_pixels(const Pixels& pixels, const RowList& rows);

/// A few rows in which each feature takes evenly spaced quantiles of its values, gaps included, in
/// an order of its own.
[[nodiscard]] std::vector<std::vector<double>> make_background(const Table& table,
                                                               const RowList& rows,
                                                               const Encoder& encoder);

/// Adds all of a table's rows to histograms that `profile_columns` or `profile_pixels` laid out.
void count_rows(const Table& table, bool case_sensitive, std::span<Histogram> histograms);

}  // namespace vnet
