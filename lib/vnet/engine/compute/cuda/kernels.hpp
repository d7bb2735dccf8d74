#pragma once

#include <cuda_runtime_api.h>

#include <span>
#include <variant>

#include "vnet/engine/compute/cuda/kernels/elementwise.hpp"
#include "vnet/engine/compute/cuda/kernels/embed.hpp"
#include "vnet/engine/compute/cuda/kernels/loss.hpp"
#include "vnet/engine/compute/cuda/kernels/multiply.hpp"
#include "vnet/engine/compute/cuda/kernels/muon.hpp"
#include "vnet/engine/compute/cuda/kernels/normalize.hpp"
#include "vnet/engine/compute/cuda/kernels/update.hpp"

namespace vnet::cuda {

using Kernel = std::variant<
    kernel::Gather, kernel::AffineEpilogue, kernel::Activate, kernel::ActivateGradient, kernel::Add,
    kernel::Dropout, kernel::Narrow, kernel::BatchNorm, kernel::BatchNormGradient,
    kernel::LayerNorm, kernel::LayerNormParameterGradient, kernel::LayerNormInputGradient,
    kernel::Softmax, kernel::SoftmaxGradient, kernel::Loss, kernel::Embed, kernel::EmbedGradient,
    kernel::OnLookedUpRows<kernel::EmbedGradient>, kernel::OnLookedUpRows<kernel::RowUpdate>,
    kernel::Update, kernel::Average, kernel::ColumnNorms, kernel::ClipScale, kernel::Clamp,
    kernel::MuonMomentum, kernel::MuonNormalize, kernel::MuonPolynomial, kernel::MuonUpdate,
    kernel::Multiply<kernel::NoEpilogue>, kernel::Multiply<kernel::AffineEpilogue>,
    kernel::Multiply<kernel::ActivateGradient>, kernel::Multiply<kernel::Update>,
    kernel::Multiply<kernel::MuonPolynomial>>;

/// So many of the largest kernel fit the 4 KB that CUDA allows for arguments.
inline constexpr std::size_t most_in_a_launch = 6;

/// Starts kernels of one type, of which none needs another's result, in one launch.
[[nodiscard]] cudaError_t launch(std::span<const Kernel> kernels, cudaStream_t stream);

}  // namespace vnet::cuda
