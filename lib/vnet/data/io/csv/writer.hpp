#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace vnet::csv {

/// Whether a spreadsheet would run the text as a formula.
[[nodiscard]] bool looks_like_formula(std::string_view text);

/// The text as one cell, in quotes if it needs them.
[[nodiscard]] std::string as_cell(std::string_view text, char delimiter = ',');

}  // namespace vnet::csv
