#pragma once

#include <cuda_runtime_api.h>

#include <variant>

#include "vnet/engine/compute/cuda/kernels/elementwise.hpp"
#include "vnet/engine/compute/cuda/kernels/embed.hpp"
#include "vnet/engine/compute/cuda/kernels/loss.hpp"
#include "vnet/engine/compute/cuda/kernels/multiply.hpp"
#include "vnet/engine/compute/cuda/kernels/muon.hpp"
#include "vnet/engine/compute/cuda/kernels/normalize.hpp"
#include "vnet/engine/compute/cuda/kernels/update.hpp"

namespace vnet::cuda {

using Kernel =
    std::variant<kernel::Gather, kernel::AddBias, kernel::Activate, kernel::ActivateGradient,
                 kernel::Add, kernel::Dropout, kernel::Narrow, kernel::BatchNorm,
                 kernel::BatchNormGradient, kernel::LayerNorm, kernel::LayerNormParameterGradient,
                 kernel::LayerNormInputGradient, kernel::Softmax, kernel::SoftmaxGradient,
                 kernel::Loss, kernel::TallyLoss, kernel::Embed, kernel::EmbedGradient,
                 kernel::Update, kernel::BiasGradient, kernel::Average, kernel::ColumnSquares,
                 kernel::ClipScale, kernel::Clamp, kernel::MuonMomentum, kernel::MuonNormalize,
                 kernel::MuonPolynomial, kernel::MuonUpdate, kernel::Multiply>;

[[nodiscard]] cudaError_t launch(const Kernel& kernel, cudaStream_t stream);

}  // namespace vnet::cuda
