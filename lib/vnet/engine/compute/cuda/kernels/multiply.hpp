#pragma once

#include <cstddef>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"

namespace vnet::cuda::kernel {

struct NoEpilogue {
  VNET_ON_DEVICE void operator()(std::size_t /*row*/, std::size_t /*column*/) const {}
};

/// A matrix product in float32. Its epilogue is a kernel for the elements of the result, which
/// then needs no launch of its own.
template <class Epilogue>
struct Multiply : PerProduct {
  Matrix result;
  Epilogue epilogue;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column, float value) const {
    at(result, row, column) = value;
    epilogue(row, column);
  }
};

}  // namespace vnet::cuda::kernel
