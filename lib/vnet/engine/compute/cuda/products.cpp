#include "vnet/engine/compute/cuda/products.hpp"

#include <cstdint>
#include <string>

#include "vnet/engine/compute/cuda/kernels.hpp"

namespace vnet::cuda {
namespace {

// What NVIDIA recommends for Hopper, and more than earlier GPUs ask for.
constexpr std::uint64_t workspace_bytes = std::uint64_t{32} << 20;

void check_blas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation);
  if (status != CUBLAS_STATUS_SUCCESS)
    throw gpu_failure(std::string("cuBLASLt says: ") + cublasLtGetStatusString(status));
}

template <class Value>
void set(const ProductPlan& plan, cublasLtMatmulDescAttributes_t attribute, Value value) {
  check_blas(cublasLtMatmulDescSetAttribute(plan.description.get(), attribute,
                                            static_cast<const void*>(&value), sizeof(Value)));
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
  check_blas(cublasLtMatmulPreferenceSetAttribute(preference,
                                                  CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                  &workspace_bytes, sizeof workspace_bytes));
  return owner;
}

// Matrices of one row or column are reported to get INVALID_VALUE.
bool is_refusal(cublasStatus_t status) {
  return status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_INVALID_VALUE;
}

kernel::Multiply own_kernel_for(const Product& product) {
  const ProductShape& shape = product.plan->shape;
  const auto operand = [&](const void* data, const ProductShape::Operand& layout) {
    return kernel::Multiply::Operand{data, layout.stride, layout.transposed,
                                     shape.precision == Precision::bfloat16};
  };
  return {{shape.result.rows, shape.result.columns},
          operand(product.left, shape.left),
          operand(product.right, shape.right),
          shape.left.transposed ? shape.left.rows : shape.left.columns,
          product.bias,
          product.result,
          shape.result.stride};
}

}  // namespace

Products::Products() : workspace_(device_memory(workspace_bytes)) {
  cublasLtHandle_t library = nullptr;
  check_blas(cublasLtCreate(&library));
  library_ = {library, cublasLtDestroy};
}

std::optional<ProductPlan> Products::make_plan(const ProductShape& shape) const {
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
                   shape,
                   {}};
  set(plan, CUBLASLT_MATMUL_DESC_TRANSA, shape.left.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(plan, CUBLASLT_MATMUL_DESC_TRANSB, shape.right.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(plan, CUBLASLT_MATMUL_DESC_EPILOGUE, shape.epilogue);
  // The heuristic looks only at how the bias is aligned, and all allocations are aligned alike.
  if ((shape.epilogue & CUBLASLT_EPILOGUE_BIAS) != 0)
    set(plan, CUBLASLT_MATMUL_DESC_BIAS_POINTER, workspace_.get());

  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
      library_.get(), description, plan.left.get(), plan.right.get(), plan.result.get(),
      plan.result.get(), repeatable_algorithms().get(), 1, &best, &found);
  if (!is_refusal(status)) check_blas(status);
  if (status == CUBLAS_STATUS_SUCCESS && found > 0) plan.algorithm = best.algo;
  if (plan.algorithm) return plan;
  if (shape.epilogue != CUBLASLT_EPILOGUE_DEFAULT) return std::nullopt;
  // Who asks for tensor cores that the GPU lacks would get a far slower run than with float32.
  if (status != CUBLAS_STATUS_NOT_SUPPORTED || shape.precision == Precision::float32) return plan;
  throw Error(Failure::resources, "this GPU has no matrix product for train.dtype at these sizes",
              "set it to float32, or use --backend cpu");
}

const ProductPlan* Products::plan_for(const ProductShape& shape) {
  auto found = plans_.find(shape);
  if (found == plans_.end()) found = plans_.emplace(shape, make_plan(shape)).first;
  const std::optional<ProductPlan>& plan = found->second;
  return plan ? &*plan : nullptr;
}

void Products::launch(const Product& product, cudaStream_t stream) const {
  const ProductPlan& plan = *product.plan;
  if (plan.algorithm) {
    const float one = 1;
    const float zero = 0;
    if (product.bias != nullptr) set(plan, CUBLASLT_MATMUL_DESC_BIAS_POINTER, product.bias);
    const cublasStatus_t status = cublasLtMatmul(
        library_.get(), plan.description.get(), &one, product.left, plan.left.get(), product.right,
        plan.right.get(), &zero, product.result, plan.result.get(), product.result,
        plan.result.get(), &*plan.algorithm, workspace_.get(), workspace_bytes, stream);
    if (!is_refusal(status)) {
      check_blas(status);
      return;
    }
  }
  check(cuda::launch(own_kernel_for(product), stream));
}

}  // namespace vnet::cuda
