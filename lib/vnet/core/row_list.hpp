#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace vnet {

/// Indices of rows, in file order.
using RowList = std::vector<std::uint32_t>;

[[nodiscard]] inline RowList all_rows(std::size_t count) {
  RowList rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace vnet
