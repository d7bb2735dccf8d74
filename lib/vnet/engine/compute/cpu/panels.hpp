#pragma once

#include <algorithm>
#include <cstddef>

#include "vnet/engine/compute/matrix.hpp"

// The cpu back end keeps every matrix as panels of 16 columns, each panel row-major:
//
//     element (row, column) = data[column / 16 * stride + row * 16 + column % 16]
//
// This is the order that a BLAS packs its operands into before each product; here nothing is ever
// packed. A panel's row is one cache line and a whole number of vectors on every instruction set.
// Rows and columns are allocated up to a multiple of 16. Spare rows stay zero. Spare columns hold
// arbitrary values, which no sum takes in.
namespace vnet::cpu {

inline constexpr std::size_t panel = 16;

constexpr std::size_t divide_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

/// An odd number of cache lines, so that panels do not compete for the same cache sets.
constexpr std::size_t panel_stride(std::size_t rows) {
  return (divide_up(rows, panel) * panel + 1) * panel;
}

inline float* at(const Matrix& matrix, std::size_t row, std::size_t column) {
  return matrix.data + column / panel * matrix.stride + row * panel + column % panel;
}

/// Rows of one panel, which are contiguous. Mostly up to 16, to be worked on in the L1 cache.
struct Block {
  std::size_t row, rows, column, columns;

  /// The block at (row, column) of a matrix of the given size.
  static Block of(std::size_t row, std::size_t all_rows, std::size_t column,
                  std::size_t all_columns) {
    return {row, std::min(panel, all_rows - row), column, std::min(panel, all_columns - column)};
  }

  [[nodiscard]] float* in(const Matrix& matrix) const { return at(matrix, row, column); }
};

}  // namespace vnet::cpu
