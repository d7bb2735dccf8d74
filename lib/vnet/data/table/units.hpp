#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vnet/data/table/table.hpp"

namespace vnet {

// Numbers with a word: `74 bhp`, `US$1,234.50`, `12.00 EUR`. A lone currency or percent sign is
// part of the number, and `read_number` takes it.

/// The word that all of a column's texts have beside their number, if they leave no doubt that it
/// is a unit. Its `text_values` must mark the missing ones.
[[nodiscard]] std::optional<std::string> common_unit(const Column& column);

/// The number without `unit` or a currency's name. Any other text stays as it is, but the bare unit
/// becomes empty.
[[nodiscard]] std::string without_unit(std::string_view text, std::string_view unit);

}  // namespace vnet
