#pragma once

#include <cublasLt.h>

#include <compare>
#include <cstddef>
#include <optional>

#include "vnet/engine/compute/cuda/kernels/multiply.hpp"
#include "vnet/engine/compute/cuda/runtime.hpp"
#include "vnet/spec/training_options.hpp"

// Large matrix products, which run on cuBLASLt.
namespace vnet::cuda {

/// result = left · right, where either operand may be used transposed.
struct ProductShape {
  struct Operand {
    std::size_t rows, columns, stride;  ///< These describe it as it is stored.
    bool transposed = false;

    auto operator<=>(const Operand&) const = default;
  };

  Operand left, right, result;
  Precision precision = Precision::float32;  ///< The operands have it. The sums are always floats.

  auto operator<=>(const ProductShape&) const = default;
};

struct ProductPlan {
  Owned<cublasLtMatmulDesc_t> description;
  Owned<cublasLtMatrixLayout_t> left, right, result;
  Precision precision;
  cublasLtMatmulHeuristicResult_t choice{};
};

/// The algorithm comes from cuBLASLt's heuristic and never from timing, so that every run rounds
/// alike. If it has none at the shape's precision, the plan is for float32, or there is no plan.
[[nodiscard]] std::optional<ProductPlan> plan_product(const ProductShape& shape);

struct Product {
  const ProductPlan* plan;
  const void *left, *right;
  void* workspace;
  /// The same product on vnet's own kernel, since cuBLASLt may refuse an algorithm that it offered.
  kernel::Multiply<kernel::NoEpilogue> fallback;
};

void launch(const Product& product, cudaStream_t stream);

}  // namespace vnet::cuda
