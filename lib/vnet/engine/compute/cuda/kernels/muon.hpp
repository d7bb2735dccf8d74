#pragma once

#include <cmath>
#include <cstddef>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/cuda/kernels/update.hpp"
#include "vnet/engine/compute/operations.hpp"

// Muon, apart from its products. MuonRule gives the formulas.
namespace vnet::cuda::kernel {

/// For each weight.
struct MuonMomentum : PerElement {
  op::Muon op;
  const Step* step;
  const float* clip_scale;  ///< Null if this step clips nothing.

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    const MuonRule& rule = step->muon;
    const float fresh =
        at(op.slot.gradient, row, column) * rule.rest * (clip_scale != nullptr ? *clip_scale : 1);
    float& mean = at(op.slot.first_moment, row, column);
    mean = rule.momentum * mean + fresh;
    // NOLINTNEXTLINE(readability-suspicious-call-argument)
    (op.transposes() ? at(op.x, column, row) : at(op.x, row, column)) =
        rule.momentum * mean + fresh;
  }
};

/// A warp for each column of `x`, which it divides by the norm of all.
struct MuonNormalize : PerWarp {
  Matrix x;
  const float* column_norms;

  VNET_ON_DEVICE void operator()(std::size_t column) const {
    const double joint = norm_of(x.columns, [&](std::size_t i) { return column_norms[i]; });
    const float norm = std::fmax(static_cast<float>(joint), MuonRule::least_norm);
    Warp::for_each(x.rows, [&](std::size_t row) { at(x, row, column) /= norm; });
  }
};

/// Turns the square of `gram` into the polynomial.
struct MuonPolynomial : PerElement {
  Matrix gram, polynomial;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    float& value = at(polynomial, row, column);
    value = MuonRule::c * value + MuonRule::b * at(gram, row, column) +
            (row == column ? float{MuonRule::a} : 0);
  }
};

struct MuonUpdate : PerElement {
  Matrix weights, x;
  const Step* step;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t column) const {
    // NOLINTNEXTLINE(readability-suspicious-call-argument)
    const float direction = x.rows == weights.rows ? at(x, row, column) : at(x, column, row);
    float& weight = at(weights, row, column);
    weight = weight * step->muon.shrink - step->muon.rate_for(weights) * direction;
  }
};

}  // namespace vnet::cuda::kernel
