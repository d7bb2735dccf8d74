#pragma once

#include <optional>

#include "vnet/data/table/readings.hpp"
#include "vnet/data/table/type_inference.hpp"

// What a training column is: what most of its informative cells are, at any count. Its
// `text_values` must mark the missing ones.
namespace vnet {

/// Sets the column's notation and reads it, if it is one of dates, or its kind says so. The strays
/// that are left are errors.
[[nodiscard]] std::optional<Reading> try_as_dates(Column& column, const Typing& typing);
/// The same for numbers. The notation must have its decimal mark already.
[[nodiscard]] std::optional<Reading> try_as_numbers(Column& column, const Typing& typing);

/// Whether the column's name speaks of a time, and its numbers are recent days in this format,
/// which is one of the counts in dates.hpp.
[[nodiscard]] bool counts_time_in(const Column& column, const std::string& format);

/// Whether every value is a whole number that this strptime format writes, as 20240131 for %Y%m%d.
[[nodiscard]] bool has_numbers_in_format(const Column& column, const std::string& format);

}  // namespace vnet
