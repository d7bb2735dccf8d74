#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vnet/data/table/table.hpp"

// The words and signs beside a column's numbers.
namespace vnet {

/// `EUR`, `kr` or `US$`. A lone sign is part of the number, and `read_number` takes it.
[[nodiscard]] bool is_currency(std::string_view word);

/// So that "1 year" and "2 years" have one unit.
[[nodiscard]] std::string singular(std::string_view word);

/// How many of the unit `to` make one `from`, if both measure the same. The empty unit is that of a
/// bare count, of which `K` and `M` are multiples.
[[nodiscard]] std::optional<double> unit_factor(std::string_view from, std::string_view to);

/// Sets the sign, the units and `is_duration` of a column's notation, as far as its texts leave no
/// doubt that they are such. Its `text_values` must mark the missing ones.
void infer_units(Column& column);

}  // namespace vnet
