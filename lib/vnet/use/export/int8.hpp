#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vnet/engine/nn/sequential.hpp"

namespace vnet {

/// A row-major table as small integers, which times their column's scale give the values.
struct Int8Table {
  std::vector<std::int8_t> steps;
  std::vector<float> scales;
};

/// Keeps zeros, signs, and the order within a column. A table that was rounded stays as it is.
[[nodiscard]] Int8Table to_int8(std::span<const float> values, std::size_t columns);

/// Of an embedded number: its vector at each edge of its bins, from the steps between them. That
/// of the `anchor` is zero.
[[nodiscard]] std::vector<float> knots_of(std::span<const float> steps, std::size_t width,
                                          std::size_t anchor);

/// Gives the Embedding and the DenseLayers the weights that an export in int8 has.
void round_to_int8(const Sequential& network);

}  // namespace vnet
