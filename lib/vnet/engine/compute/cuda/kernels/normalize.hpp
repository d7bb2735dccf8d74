#pragma once

#include <cmath>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/operations.hpp"

namespace vnet::cuda::kernel {

/// The normalised input, by the statistics at `index`: a feature's or a sample's.
VNET_ON_DEVICE inline float standard(const op::Normalize& norm, std::size_t feature,
                                     std::size_t sample, std::size_t index) {
  return (at(norm.input, feature, sample) - at(norm.mean, index)) *
         at(norm.inverse_deviation, index);
}

VNET_ON_DEVICE inline void keep_statistics(const op::Normalize& norm, std::size_t index, float mean,
                                           float variance) {
  Warp::once([&] {
    at(norm.mean, index) = mean;
    at(norm.inverse_deviation, index) = 1 / std::sqrt(variance + norm.epsilon);
  });
}

VNET_ON_DEVICE inline void normalize(const op::Normalize& norm, std::size_t feature,
                                     std::size_t sample, std::size_t index) {
  at(norm.output, feature, sample) =
      standard(norm, feature, sample, index) * at(norm.scale, feature) + at(norm.shift, feature);
}

struct Moments {
  float mean, variance;
};

template <class Value>
VNET_ON_DEVICE Moments moments_of(std::size_t count, const Value& value) {
  const float mean = Warp::mean(count, value);
  return {mean,
          Warp::mean(count, [&](std::size_t i) { return (value(i) - mean) * (value(i) - mean); })};
}

struct ParameterSums {
  float scale, shift;
};

/// The gradients of one feature's parameters, stored if they are wanted.
template <class Op, class Standard>
VNET_ON_DEVICE ParameterSums sum_parameter_gradients(const Op& op, std::size_t feature,
                                                     std::size_t samples,
                                                     const Standard& standard_of) {
  const auto gradient = [&](std::size_t s) { return at(op.gradient, feature, s); };
  const ParameterSums sums{
      Warp::sum(samples, [&](std::size_t s) { return gradient(s) * standard_of(s); }),
      Warp::sum(samples, gradient)};
  Warp::once([&] {
    if (op.scale_gradient) at(op.scale_gradient, feature) = sums.scale;
    if (op.shift_gradient) at(op.shift_gradient, feature) = sums.shift;
  });
  return sums;
}

struct BatchNorm : PerWarp {
  op::BatchNorm op;
  std::size_t samples;

  VNET_ON_DEVICE void operator()(std::size_t feature) const {
    const op::Normalize& norm = op.normalize;
    float& running_mean = at(op.running_mean, feature);
    float& running_variance = at(op.running_variance, feature);
    if (op.uses_batch(samples)) {
      const Moments batch =
          moments_of(samples, [&](std::size_t s) { return at(norm.input, feature, s); });
      keep_statistics(norm, feature, batch.mean, batch.variance);
      Warp::once([&] {
        const auto n = static_cast<float>(samples);
        running_mean += op.momentum * (batch.mean - running_mean);
        running_variance += op.momentum * (batch.variance * n / (n - 1) - running_variance);
      });
    } else {
      keep_statistics(norm, feature, running_mean, running_variance);
    }
    Warp::for_each(samples, [&](std::size_t s) { normalize(norm, feature, s, feature); });
  }
};

struct BatchNormGradient : PerWarp {
  op::BatchNormGradient op;
  std::size_t samples;

  VNET_ON_DEVICE void operator()(std::size_t feature) const {
    const op::Normalize& norm = op.forward.normalize;
    const auto standard_of = [&](std::size_t s) { return standard(norm, feature, s, feature); };
    const ParameterSums sums = sum_parameter_gradients(op, feature, samples, standard_of);
    // With constant statistics, no sample's gradient depends on the others.
    const float share = op.forward.uses_batch(samples) ? 1 / static_cast<float>(samples) : 0;
    const float factor = at(norm.scale, feature) * at(norm.inverse_deviation, feature);
    Warp::for_each(samples, [&](std::size_t s) {
      float& gradient = at(op.gradient, feature, s);
      gradient = (gradient - share * (sums.shift + standard_of(s) * sums.scale)) * factor;
    });
  }
};

struct LayerNorm : PerWarp {
  op::Normalize norm;

  VNET_ON_DEVICE void operator()(std::size_t sample) const {
    const Moments own =
        moments_of(norm.input.rows, [&](std::size_t f) { return at(norm.input, f, sample); });
    keep_statistics(norm, sample, own.mean, own.variance);
    Warp::for_each(norm.input.rows, [&](std::size_t f) { normalize(norm, f, sample, sample); });
  }
};

struct LayerNormParameterGradient : PerWarp {
  op::LayerNormGradient op;
  std::size_t samples;

  VNET_ON_DEVICE void operator()(std::size_t feature) const {
    sum_parameter_gradients(op, feature, samples, [&](std::size_t s) {
      return standard(op.forward.normalize, feature, s, s);
    });
  }
};

struct LayerNormInputGradient : PerWarp {
  op::Normalize norm;
  Matrix gradient;

  VNET_ON_DEVICE void operator()(std::size_t s) const {
    const auto scaled = [&](std::size_t f) { return at(gradient, f, s) * at(norm.scale, f); };
    const float mean = Warp::mean(gradient.rows, scaled);
    const float along = Warp::mean(
        gradient.rows, [&](std::size_t f) { return scaled(f) * standard(norm, f, s, s); });
    Warp::for_each(gradient.rows, [&](std::size_t f) {
      at(gradient, f, s) =
          (scaled(f) - mean - standard(norm, f, s, s) * along) * at(norm.inverse_deviation, s);
    });
  }
};

}  // namespace vnet::cuda::kernel
