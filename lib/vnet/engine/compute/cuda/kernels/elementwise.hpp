#pragma once

#include <bit>
#include <cstdint>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/dropout_mask.hpp"
#include "vnet/engine/compute/scalar_formulas.hpp"

namespace vnet::cuda::kernel {

struct Gather : PerElement {
  /// Followed in memory by the batch's row numbers or, if there is no `source`, by the rows.
  struct Job {
    const void* source;
    float divisor;
    bool of_bytes;
  };

  const Job* job;
  Matrix output;

  VNET_ON_DEVICE void operator()(std::size_t feature, std::size_t sample) const {
    const void* const payload = job + 1;
    const bool indexed = job->source != nullptr;
    const void* const source = indexed ? job->source : payload;
    const std::size_t i =
        (indexed ? static_cast<const std::uint32_t*>(payload)[sample] : sample) * rows + feature;
    at(output, feature, sample) =
        job->of_bytes
            ? static_cast<float>(static_cast<const std::uint8_t*>(source)[i]) / job->divisor
            : static_cast<const float*>(source)[i];
  }
};

struct Activate : PerElement {
  op::Activate op;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    scalar::with_formula(op.activation, [&](auto value, auto) {
      at(op.output, row, column) = value(at(op.input, row, column));
    });
  }
};

struct ActivateGradient : PerElement {
  op::ActivateGradient op;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    float& gradient = at(op.gradient, row, column);
    scalar::with_formula(op.activation, [&](auto, auto chain) {
      gradient = chain(at(op.saved, row, column), gradient);
    });
  }
};

struct Add : PerElement {
  op::Add op;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    const float right = op.right ? at(op.right, row, column) : 0;
    at(op.output, row, column) = (at(op.left, row, column) + right) * op.factor;
  }
};

/// All of an `op::Affine` that follows its product. A part that it lacks has no output.
struct AffineEpilogue : PerElement {
  Matrix bias, output;
  Activate activate;
  Add add;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    if (bias) at(output, row, column) += at(bias, row);
    if (activate.op.output) activate(row, column);
    if (add.op.output) add(row, column);
  }
};

struct Dropout : PerElement {
  struct Job {
    DropoutMask mask;
    std::size_t first_sample, ranks;
  };

  const Job* job;
  Matrix input, output;

  VNET_ON_DEVICE void operator()(std::size_t feature, std::size_t sample) const {
    const auto counter =
        static_cast<std::uint32_t>((job->first_sample + sample * job->ranks) * rows + feature);
    at(output, feature, sample) =
        at(input, feature, sample) * (job->mask.drops(counter) ? 0 : job->mask.kept_scale);
  }
};

/// To the nearest bfloat16, ties to even, with the same stride.
struct Narrow : PerElement {
  Matrix input;
  std::uint16_t* output;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    constexpr std::uint32_t not_a_number = 0x7fc0;
    const float value = at(input, row, column);
    const auto bits = std::bit_cast<std::uint32_t>(value);
    output[column * input.stride + row] = static_cast<std::uint16_t>(
        std::isnan(value) ? not_a_number : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
};

}  // namespace vnet::cuda::kernel
