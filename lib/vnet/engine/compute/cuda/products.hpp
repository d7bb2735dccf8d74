#pragma once

#include <cublasLt.h>

#include <compare>
#include <cstddef>
#include <map>
#include <optional>

#include "vnet/engine/compute/cuda/runtime.hpp"
#include "vnet/spec/training_options.hpp"

// Matrix products on cuBLASLt.
namespace vnet::cuda {

/// result = epilogue(left · right), where either operand may be used transposed.
struct ProductShape {
  struct Operand {
    std::size_t rows, columns, stride;  ///< As stored.
    bool transposed = false;

    auto operator<=>(const Operand&) const = default;
  };

  Operand left, right, result;
  Precision precision = Precision::float32;  ///< Of the operands; the sums are always floats.
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;

  auto operator<=>(const ProductShape&) const = default;
};

struct ProductPlan {
  Owned<cublasLtMatmulDesc_t> description;
  Owned<cublasLtMatrixLayout_t> left, right, result;
  ProductShape shape;
  std::optional<cublasLtMatmulAlgo_t> algorithm;  ///< Without one, vnet's own kernel multiplies.
};

struct Product {
  const ProductPlan* plan;
  const void *left, *right;
  const float* bias;
  float* result;
};

class Products {
 public:
  Products();

  /// Made once for each shape, by cuBLASLt's heuristic and never by timing, so that every run
  /// rounds alike. Null if the shape has an epilogue that no algorithm offers.
  [[nodiscard]] const ProductPlan* plan_for(const ProductShape& shape);
  void launch(const Product& product, cudaStream_t stream) const;

 private:
  [[nodiscard]] std::optional<ProductPlan> make_plan(const ProductShape& shape) const;

  std::shared_ptr<std::byte> workspace_;
  Owned<cublasLtHandle_t> library_;
  std::map<ProductShape, std::optional<ProductPlan>> plans_;
};

}  // namespace vnet::cuda
