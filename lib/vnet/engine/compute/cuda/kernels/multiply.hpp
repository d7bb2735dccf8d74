#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"

namespace vnet::cuda::kernel {

/// A plain matrix product, for those that cuBLASLt refuses.
struct Multiply : PerElement {
  struct Operand {
    const void* data;
    std::size_t stride;
    bool transposed;
    bool is_bfloat16;

    VNET_ON_DEVICE float operator()(std::size_t row, std::size_t column) const {
      const std::size_t i = transposed ? row * stride + column : column * stride + row;
      if (!is_bfloat16) return static_cast<const float*>(data)[i];
      return std::bit_cast<float>(std::uint32_t{static_cast<const std::uint16_t*>(data)[i]} << 16);
    }
  };

  Operand left, right;
  std::size_t terms;
  const float* bias;  ///< May be null.
  float* result;
  std::size_t stride;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    float sum = 0;
    for (std::size_t k = 0; k < terms; ++k) sum += left(row, k) * right(k, column);
    result[column * stride + row] = bias != nullptr ? sum + bias[row] : sum;
  }
};

}  // namespace vnet::cuda::kernel
