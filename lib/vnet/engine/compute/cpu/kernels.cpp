// Highway includes this file once for each instruction set, and with it the kernels in kernels/.
//
// Every sum in them runs in one fixed order: threads split outputs, never a sum, and a sum along
// the lanes goes through 16 partial sums whatever the vector width. With explicit multiply-adds and
// no approximate instructions, the bytes depend on neither thread count nor instruction set.

#include "vnet/engine/compute/cpu/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "vnet/engine/compute/cpu/panels.hpp"
#include "vnet/engine/compute/dropout_mask.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vnet/engine/compute/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || (HWY_ARCH_ARM && HWY_TARGET == HWY_STATIC_TARGET)
HWY_BEFORE_NAMESPACE();
namespace vnet::cpu::HWY_NAMESPACE {
namespace {

// Each file builds on those above it.
#include "vnet/engine/compute/cpu/kernels/vectors.inc"
#include "vnet/engine/compute/cpu/kernels/math.inc"
#include "vnet/engine/compute/activation_formulas.inc"
#include "vnet/engine/compute/loss_formulas.inc"
#include "vnet/engine/compute/cpu/kernels/transpose.inc"
#include "vnet/engine/compute/cpu/kernels/elementwise.inc"
#include "vnet/engine/compute/cpu/kernels/update.inc"
#include "vnet/engine/compute/cpu/kernels/tile.inc"
#if HWY_TARGET == HWY_AVX3
#include "vnet/engine/compute/cpu/kernels/pairs.inc"
#endif
#include "vnet/engine/compute/cpu/kernels/product.inc"
#include "vnet/engine/compute/cpu/kernels/few_samples.inc"
#include "vnet/engine/compute/cpu/kernels/affine.inc"
#include "vnet/engine/compute/cpu/kernels/muon.inc"
#include "vnet/engine/compute/cpu/kernels/normalize.inc"
#include "vnet/engine/compute/cpu/kernels/embed.inc"
#include "vnet/engine/compute/cpu/kernels/loss.inc"
// clang-format on

void run(Context& context, std::span<const Operation> operations) {
  for (const Operation& operation : operations) {
    std::visit([&](const auto& op) { execute(context, op); }, operation);
  }
}

}  // namespace
}  // namespace vnet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
// Highway's own dispatch would need libhwy, whose start-up costs more than a one-row prediction.
std::vector<vnet::cpu::Kernels> vnet::cpu::supported_kernels() {
  std::vector<Kernels> sets;
#if HWY_ARCH_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return sets;
  }
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    // Intel's cores have the instruction too, but multiply faster in float32.
    const bool has_fast_bfloat16 = __builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd");
    sets.push_back({"avx512", N_AVX3::run, has_fast_bfloat16});
  }
  sets.push_back({"avx2", N_AVX2::run});
#else
  sets.push_back({"neon", HWY_NAMESPACE::run});
#endif
  return sets;
}
#endif
