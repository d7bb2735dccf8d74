#include "vnet/engine/compute/cuda/products.hpp"

#include <cstdint>
#include <string>

#include "vnet/engine/compute/cuda/kernels.hpp"

namespace vnet::cuda {
namespace {

// This is what NVIDIA recommends for Hopper. Most algorithms ask for none of it.
constexpr std::uint64_t most_workspace_bytes = std::uint64_t{32} << 20;

void check_blas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation);
  if (status != CUBLAS_STATUS_SUCCESS)
    throw gpu_failure(std::string("cuBLASLt says: ") + cublasLtGetStatusString(status));
}

// All threads share one handle. It is never destroyed, since that would wait for the whole GPU.
cublasLtHandle_t library() {
  static auto* const handle = [] {
    cublasLtHandle_t made = nullptr;
    check_blas(cublasLtCreate(&made));
    return made;
  }();
  return handle;
}

void set_turn(const ProductPlan& plan, cublasLtMatmulDescAttributes_t side, bool transposed) {
  const cublasOperation_t turn = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  check_blas(cublasLtMatmulDescSetAttribute(plan.description.get(), side, &turn, sizeof turn));
}

Owned<cublasLtMatrixLayout_t> layout_of(const ProductShape::Operand& operand, cudaDataType type) {
  cublasLtMatrixLayout_t layout = nullptr;
  check_blas(cublasLtMatrixLayoutCreate(&layout, type, operand.rows, operand.columns,
                                        static_cast<std::int64_t>(operand.stride)));
  return {layout, cublasLtMatrixLayoutDestroy};
}

Owned<cublasLtMatmulPreference_t> repeatable_algorithms() {
  cublasLtMatmulPreference_t preference = nullptr;
  check_blas(cublasLtMatmulPreferenceCreate(&preference));
  Owned<cublasLtMatmulPreference_t> owner(preference, cublasLtMatmulPreferenceDestroy);
  // A sum that is split must be joined by a step of its own, in a fixed order.
  const std::uint32_t schemes = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  check_blas(cublasLtMatmulPreferenceSetAttribute(
      preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &schemes, sizeof schemes));
  check_blas(
      cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                           &most_workspace_bytes, sizeof most_workspace_bytes));
  return owner;
}

}  // namespace

std::optional<ProductPlan> plan_product(const ProductShape& shape) {
  const cudaDataType operands = shape.precision == Precision::bfloat16 ? CUDA_R_16BF : CUDA_R_32F;
  cublasLtMatmulDesc_t description = nullptr;
  check_blas(cublasLtMatmulDescCreate(
      &description,
      shape.precision == Precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
      CUDA_R_32F));
  ProductPlan plan{{description, cublasLtMatmulDescDestroy},
                   layout_of(shape.left, operands),
                   layout_of(shape.right, operands),
                   layout_of(shape.result, CUDA_R_32F),
                   shape.precision};
  set_turn(plan, CUBLASLT_MATMUL_DESC_TRANSA, shape.left.transposed);
  set_turn(plan, CUBLASLT_MATMUL_DESC_TRANSB, shape.right.transposed);

  int found = 0;
  const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
      library(), description, plan.left.get(), plan.right.get(), plan.result.get(),
      plan.result.get(), repeatable_algorithms().get(), 1, &plan.choice, &found);
  if (status != CUBLAS_STATUS_NOT_SUPPORTED) check_blas(status);
  if (status == CUBLAS_STATUS_SUCCESS && found > 0) return plan;
  if (shape.precision == Precision::float32) return std::nullopt;
  return plan_product({shape.left, shape.right, shape.result});
}

void launch(const Product& product, cudaStream_t stream) {
  const ProductPlan& plan = *product.plan;
  const float one = 1;
  const float zero = 0;
  float* const result = product.fallback.result.data;
  const cublasStatus_t status = cublasLtMatmul(
      library(), plan.description.get(), &one, product.left, plan.left.get(), product.right,
      plan.right.get(), &zero, result, plan.result.get(), result, plan.result.get(),
      &plan.choice.algo, product.workspace, plan.choice.workspaceSize, stream);
  if (status != CUBLAS_STATUS_NOT_SUPPORTED) return check_blas(status);
  const Kernel own = product.fallback;
  check(launch({&own, 1}, stream));
}

}  // namespace vnet::cuda
