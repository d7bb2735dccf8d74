// cuBLASLt's product, as its header describes it.

#include <cublasLt.h>

#include <bit>
#include <cstdint>

#include "stand_in.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-*): the names are CUDA's

namespace {

constexpr std::size_t workspace_wanted = 1024;

struct Layout {
  cudaDataType type;
  std::size_t rows, columns, stride;
};

struct Description {
  cublasComputeType_t compute;
  cublasOperation_t turn_a = CUBLAS_OP_N;
  cublasOperation_t turn_b = CUBLAS_OP_N;
};

Layout* own(cublasLtMatrixLayout_t layout) { return reinterpret_cast<Layout*>(layout); }
Description* own(cublasLtMatmulDesc_t description) {
  return reinterpret_cast<Description*>(description);
}

struct Operand {
  const void* data;
  Layout layout;
  bool turned;
  bool as_tf32;

  [[nodiscard]] std::size_t rows() const { return turned ? layout.columns : layout.rows; }
  [[nodiscard]] std::size_t columns() const { return turned ? layout.rows : layout.columns; }

  float operator()(std::size_t row, std::size_t column) const {
    const std::size_t i = turned ? row * layout.stride + column : column * layout.stride + row;
    if (layout.type == CUDA_R_16BF)
      return std::bit_cast<float>(std::uint32_t{static_cast<const std::uint16_t*>(data)[i]} << 16);
    const float value = static_cast<const float*>(data)[i];
    return as_tf32 ? std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1fffU)
                   : value;
  }
};

void multiply(const Operand& a, const Operand& b, float* result, std::size_t stride) {
  for (std::size_t column = 0; column < b.columns(); ++column) {
    for (std::size_t row = 0; row < a.rows(); ++row) {
      float sum = 0;
      for (std::size_t k = 0; k < a.columns(); ++k) sum += a(row, k) * b(k, column);
      result[column * stride + row] = sum;
    }
  }
}

}  // namespace

const char* cublasLtGetStatusString(cublasStatus_t /*status*/) {
  return "the stand-in refused a call";
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* /*library*/) {
  const auto held = vnet::stand_in::lock();
  ++vnet_stand_in_state()->handles;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* /*preference*/) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t /*preference*/) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t /*preference*/,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* /*value*/, std::size_t bytes) {
  return bytes == (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES ? 8 : 4)
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          std::uint64_t rows, std::uint64_t columns,
                                          std::int64_t stride) {
  if (stride < static_cast<std::int64_t>(rows)) return CUBLAS_STATUS_INVALID_VALUE;
  *layout = reinterpret_cast<cublasLtMatrixLayout_t>(
      new Layout{type, rows, columns, static_cast<std::size_t>(stride)});
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  delete own(layout);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* description,
                                        cublasComputeType_t compute, cudaDataType_t /*scale*/) {
  *description = reinterpret_cast<cublasLtMatmulDesc_t>(new Description{compute});
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t description) {
  delete own(description);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t description,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, std::size_t bytes) {
  const bool is_a = attribute == CUBLASLT_MATMUL_DESC_TRANSA;
  if (!is_a && attribute != CUBLASLT_MATMUL_DESC_TRANSB) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (bytes != sizeof(cublasOperation_t)) return CUBLAS_STATUS_INVALID_VALUE;
  (is_a ? own(description)->turn_a : own(description)->turn_b) =
      *static_cast<const cublasOperation_t*>(value);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*library*/, cublasLtMatmulDesc_t /*description*/, cublasLtMatrixLayout_t a,
    cublasLtMatrixLayout_t /*b*/, cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t /*preference*/, int wanted, cublasLtMatmulHeuristicResult_t* results,
    int* found) {
  const vnet::stand_in::State& state = *vnet_stand_in_state();
  if (!state.has_library) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (wanted <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  // The header lets it refuse any shape, so it refuses vectors.
  if (own(d)->rows == 1 || own(d)->columns == 1) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (own(a)->type == CUDA_R_16BF && !state.has_bfloat16) return CUBLAS_STATUS_NOT_SUPPORTED;
  *results = {};
  results->workspaceSize = workspace_wanted;
  *found = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*library*/, cublasLtMatmulDesc_t description,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* /*c*/, cublasLtMatrixLayout_t /*c_layout*/, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* workspace,
                              std::size_t workspace_bytes, cudaStream_t stream) {
  const auto held = vnet::stand_in::lock();
  if (workspace == nullptr || workspace_bytes < workspace_wanted)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (vnet_stand_in_state()->refuses_products) return CUBLAS_STATUS_NOT_SUPPORTED;
  const Description how = *own(description);
  const Layout result = *own(d_layout);
  const bool as_tf32 = how.compute == CUBLAS_COMPUTE_32F_FAST_TF32;
  const Operand left{a, *own(a_layout), how.turn_a == CUBLAS_OP_T, as_tf32};
  const Operand right{b, *own(b_layout), how.turn_b == CUBLAS_OP_T, as_tf32};
  if (left.columns() != right.rows() || left.rows() != result.rows ||
      right.columns() != result.columns || *static_cast<const float*>(alpha) != 1 ||
      *static_cast<const float*>(beta) != 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  ++vnet_stand_in_state()->library_products;
  vnet::stand_in::enqueue(stream,
                          [=] { multiply(left, right, static_cast<float*>(d), result.stride); });
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-*)
