#pragma once

#include <string_view>
#include <vector>

#include "vnet/data/table/table.hpp"

// A time may stand in two columns, as a year and its month or a date and its hour do.
namespace vnet {

/// What a second column adds to the time in the first.
struct TimeUnit {
  double length;  ///< It is in the units of the first column: days for dates, and else years.
  double first;   ///< Months count from 1, and hours from 0.
};

/// A column's name tells its unit. If it does not, a year has months and a date has hours.
[[nodiscard]] TimeUnit unit_of_part(std::string_view name, ColumnKind kind, ColumnKind whole);

/// What a text such as `March`, `Q2` or `7` adds, if it is a part of a time. Else it is NaN.
[[nodiscard]] double offset_of_text(std::string_view text, TimeUnit unit);

/// The time of each row, which is NaN if a cell is missing. `finer` may be null.
[[nodiscard]] std::vector<double> times_in(const Column& time, const Column* finer);

/// The same for the columns of a split by time. Refuses columns that hold no times.
[[nodiscard]] std::vector<double> split_times(const Table& table);

/// The column of months or quarters that goes with a column of whole years, or else null.
[[nodiscard]] const Column* finer_column_for(const Column& years, const Table& table);

/// The different times of these rows, in rising order.
[[nodiscard]] std::vector<double> distinct_times(std::span<const double> times,
                                                 const RowList& rows);

}  // namespace vnet
