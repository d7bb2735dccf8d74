#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "vnet/data/io/xlsx/workbook.hpp"

// What a sheet declares about ranges of its cells.
namespace vnet::xlsx {

/// A cell's place, such as `B7`. Both numbers count from 1, and are 0 if the text lacks them.
struct Address {
  std::size_t row = 0, column = 0;

  explicit Address(std::string_view text);
};

struct Range {
  Address first, last;
};

/// Returns the merged cells that span several rows, in the order of their first rows.
[[nodiscard]] std::vector<Range> merged_rows(const Archive& archive, const Workbook::Sheet& sheet);

/// Returns the rows that the sheet's tables declare to hold their totals.
[[nodiscard]] std::vector<Range> totals_rows(const Archive& archive, const Workbook::Sheet& sheet);

}  // namespace vnet::xlsx
