#pragma once

#include <algorithm>
#include <cmath>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/operations.hpp"

// The optimizers. UpdateRule gives the formulas.
namespace vnet::cuda::kernel {

struct Update : PerElement {
  Slot slot;
  const Step* step;
  const float* clip_scale;  ///< Null if this step clips nothing.

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    const float gradient = at(slot.gradient, row, column);
    if (slot.is_sparse && gradient == 0) return;
    if (slot.is_sparse) at(slot.gradient, row, column) = 0;

    const UpdateRule rule = step->update.with_rate_factor(slot.rate_factor);
    const float weight = at(slot.value, row, column);
    const float g = gradient * (clip_scale != nullptr ? *clip_scale : 1) + rule.l2 * weight;
    float change = -rule.rate * g;
    if (rule.kind == UpdateRule::Kind::adam) {
      const float m = rule.beta_1 * at(slot.first_moment, row, column) + rule.rest_1 * g;
      const float v = rule.beta_2 * at(slot.second_moment, row, column) + rule.rest_2 * g * g;
      at(slot.first_moment, row, column) = m;
      at(slot.second_moment, row, column) = v;
      change = -rule.rate * m / (std::sqrt(v) * rule.root_correction + rule.epsilon);
    } else if (rule.kind != UpdateRule::Kind::sgd) {
      float& velocity = at(slot.first_moment, row, column);
      velocity = rule.beta_1 * velocity + change;
      change = rule.kind == UpdateRule::Kind::nesterov ? rule.beta_1 * velocity + change : velocity;
    }
    at(slot.value, row, column) = weight * rule.shrink + change;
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

/// The Euclidean norm of some floats, whose squares may be too large for a float.
template <class Value>
VNET_ON_DEVICE double norm_of(std::size_t count, const Value& value) {
  return std::sqrt(Warp::sum<double>(count, [&](std::size_t i) {
    const double wide = value(i);
    return wide * wide;
  }));
}

struct ColumnNorms : PerWarp {
  Matrix matrix;
  float* norms;

  VNET_ON_DEVICE void operator()(std::size_t column) const {
    const double norm =
        norm_of(matrix.rows, [&](std::size_t row) { return at(matrix, row, column); });
    Warp::once([&] { norms[column] = static_cast<float>(norm); });
  }
};

/// One warp joins the norms of all gradients' columns.
struct ClipScale : PerWarp {
  const float* norms;
  std::size_t count;
  float max_norm;
  float* scale;

  VNET_ON_DEVICE void operator()(std::size_t /*item*/) const {
    const double norm = norm_of(count, [&](std::size_t i) { return norms[i]; });
    Warp::once([&] { *scale = clip_scale_for(max_norm, norm * norm); });
  }
};

}  // namespace vnet::cuda::kernel
