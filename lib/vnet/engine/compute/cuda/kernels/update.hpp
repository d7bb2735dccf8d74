#pragma once

#include <algorithm>
#include <cmath>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/operations.hpp"

// The optimizers. UpdateRule gives the formulas.
namespace vnet::cuda::kernel {

VNET_ON_DEVICE inline void update(const UpdateRule& rule, const Slot& slot, std::size_t row,
                                  std::size_t column, float gradient) {
  float& weight = at(slot.value, row, column);
  const float g = gradient + rule.l2 * weight;
  float change = -rule.rate * g;
  if (rule.kind == UpdateRule::Kind::adam) {
    float& m = at(slot.first_moment, row, column);
    float& v = at(slot.second_moment, row, column);
    m = rule.beta_1 * m + rule.rest_1 * g;
    v = rule.beta_2 * v + rule.rest_2 * g * g;
    change = -rule.rate * m / (std::sqrt(v) * rule.root_correction + rule.epsilon);
  } else if (rule.kind != UpdateRule::Kind::sgd) {
    float& velocity = at(slot.first_moment, row, column);
    velocity = rule.beta_1 * velocity + change;
    change = rule.kind == UpdateRule::Kind::nesterov ? rule.beta_1 * velocity + change : velocity;
  }
  weight = weight * rule.shrink + change;
}

struct Update : PerElement {
  Slot slot;
  const Step* step;
  const float* clip_scale;  ///< Null if this step clips nothing.

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    if (slot.is_sparse && at(slot.gradient, row, column) == 0) return;
    update(step->update.with_rate_factor(slot.rate_factor), slot, row, column,
           at(slot.gradient, row, column) * (clip_scale != nullptr ? *clip_scale : 1));
  }
};

/// Stores the gradient of each bias or, if there is no room for it, applies it.
struct BiasGradient : PerWarp {
  Slot bias;
  Matrix output_gradient;
  const Step* step;

  VNET_ON_DEVICE void operator()(std::size_t output) const {
    const float sum =
        Warp::sum(step->samples, [&](std::size_t s) { return at(output_gradient, output, s); });
    Warp::once([&] {
      if (!bias.gradient) return update(step->update, bias, 0, output, sum);
      at(bias.gradient, output) = sum;
    });
  }
};

struct Average : PerElement {
  op::Average op;
  const Step* step;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    float& average = at(op.average, row, column);
    average += (at(op.value, row, column) - average) * step->average_share;
  }
};

struct Clamp : PerElement {
  op::Clamp op;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    float& value = at(op.value, row, column);
    value = std::clamp(value, at(op.low, row, column), at(op.high, row, column));
  }
};

struct ColumnSquares : PerWarp {
  Matrix gradient;
  double* sums;

  VNET_ON_DEVICE void operator()(std::size_t column) const {
    const auto sum = Warp::sum<double>(gradient.rows, [&](std::size_t row) {
      const double value = at(gradient, row, column);
      return value * value;
    });
    Warp::once([&] { sums[column] = sum; });
  }
};

/// One warp.
struct ClipScale : PerWarp {
  const double* squares;
  std::size_t count;
  float max_norm;
  float* scale;

  VNET_ON_DEVICE void operator()(std::size_t /*item*/) const {
    const auto sum = Warp::sum<double>(count, [&](std::size_t i) { return squares[i]; });
    Warp::once([&] { *scale = clip_scale_for(max_norm, sum); });
  }
};

}  // namespace vnet::cuda::kernel
