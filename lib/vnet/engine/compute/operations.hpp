#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "vnet/engine/compute/activation.hpp"
#include "vnet/engine/compute/matrix.hpp"
#include "vnet/engine/compute/on_device.hpp"
#include "vnet/engine/compute/route.hpp"
#include "vnet/spec/training_options.hpp"

// What a back end can be asked to do. Apart from Gather, a descriptor is made once, after the
// matrices that it names, and is the same object at every step; all that changes is in `Step`.
namespace vnet {

/// An optimizer's arithmetic for one step, reduced to the factors that its formula needs.
///
///     g = clip_scale * gradient + l2 * w,  then  w *= shrink,  then
///     sgd       w -= rate * g
///     momentum  v = beta_1 * v - rate * g;  w += v
///     nesterov  v = beta_1 * v - rate * g;  w += beta_1 * v - rate * g
///     adam      m = beta_1 * m + rest_1 * g;  v = beta_2 * v + rest_2 * g^2;
///               w -= rate * m / (sqrt(v) * root_correction + epsilon)
struct UpdateRule {
  enum class Kind : std::uint8_t { sgd, momentum, nesterov, adam };

  Kind kind = Kind::sgd;
  float rate = 0;  ///< For Adam, with the first moment's bias correction.
  float l2 = 0;
  float shrink = 1;
  float clip_scale = 1;  ///< Set by `ClipGradients`.
  float beta_1 = 0;
  float beta_2 = 0;
  float rest_1 = 1;  ///< 1 - beta, rounded from double: in float, 1 - 0.999f is off by 1e-5.
  float rest_2 = 1;
  float root_correction = 1;
  float epsilon = 0;

  /// For a parameter that learns, and decays, `factor` times as fast.
  [[nodiscard]] constexpr UpdateRule with_rate_factor(float factor) const {
    UpdateRule rule = *this;
    rule.rate *= factor;
    if (factor != 1) rule.shrink = std::max(1 - factor * (1 - shrink), 0.0F);
    return rule;
  }
};

/// Muon's arithmetic for a matrix of weights, as in `torch.optim.Muon`.
///
///     m = momentum * m + rest * g;  x = rest * g + momentum * m;  x /= max(|x|, least_norm)
///     `steps` times:  x = x (a + b xᵀx + c (xᵀx)²), which brings its singular values near 1
///     w = shrink * w - rate * sqrt(max(1, outputs / inputs)) * x
struct MuonRule {
  static constexpr float a = 3.4445F, b = -4.775F, c = 2.0315F;
  static constexpr float least_norm = 1e-7F;

  float rate = 0;
  float shrink = 1;
  float momentum = 0;
  float rest = 1;

  /// For weights of (inputs, outputs).
  [[nodiscard]] VNET_ON_DEVICE float rate_for(const Matrix& weights) const {
    return weights.columns > weights.rows ? rate * std::sqrt(static_cast<float>(weights.columns) /
                                                             static_cast<float>(weights.rows))
                                          : rate;
  }
};

/// What ClipGradients multiplies by. The small term is PyTorch's guard against a zero norm.
VNET_ON_DEVICE inline float clip_scale_for(float max_norm, double sum_of_squares) {
  return static_cast<float>(std::min(1.0, max_norm / (std::sqrt(sum_of_squares) + 1e-6)));
}

struct Step {
  std::size_t samples = 0;
  std::uint64_t index = 0;  ///< Finished steps since the start of training.
  UpdateRule update{};
  MuonRule muon{};
  float average_share = 0;                   ///< Of the newest weights in their running average.
  Precision precision = Precision::float32;  ///< The least that matrix products may use.
  /// The parameters are as in this program's last step, so what came from them alone still holds.
  bool has_same_parameters = false;

  // If ranks share a batch, this one's samples are every `ranks`th from `first_sample` on.
  std::size_t samples_elsewhere = 0;
  std::size_t first_sample = 0;
  std::size_t ranks = 1;

  [[nodiscard]] constexpr std::size_t batch() const { return samples + samples_elsewhere; }
};

/// A parameter with its gradient and the optimizer's state. Parts that are not needed are empty.
struct Slot {
  Matrix value;
  Matrix gradient;
  Matrix first_moment;  ///< Also SGD's velocity.
  Matrix second_moment;
  float rate_factor = 1;   ///< Heeded by `Update`.
  bool is_sparse = false;  ///< `Update` then leaves alone each element whose gradient is 0.
};

/// Dense rows on the host: floats, or bytes that stand for `byte / divisor`.
struct RowSource {
  const float* floats = nullptr;
  const std::uint8_t* bytes = nullptr;
  float divisor = 1;

  /// The memory of its first rows.
  [[nodiscard]] std::span<const std::byte> bytes_of(std::size_t rows, std::size_t width) const {
    return bytes != nullptr ? std::as_bytes(std::span(bytes, rows * width))
                            : std::as_bytes(std::span(floats, rows * width));
  }
};

namespace op {

/// Copies `rows` of the source into the columns of a batch.
struct Gather {
  RowSource source;
  std::span<const std::uint32_t> rows;
  std::span<const std::uint32_t> upcoming;  ///< The next batch, which a back end may fetch early.
  Matrix output;
};

/// `input` and `output` may be the same.
struct Activate {
  Activation activation;
  Matrix input, output;
  /// A back end may then replace the input by the slope at it, which shares the value's work.
  bool may_save_slope = false;
};

/// Multiplies `gradient` by the activation's slope at `saved`.
struct ActivateGradient {
  Activation activation;
  Matrix saved, gradient;
  bool may_save_slope = false;  ///< As in the `Activate` that it follows.
};

/// output = (left + right) * factor, where `right` may be empty.
struct Add {
  Matrix left, right, output;
  float factor = 1;
};

/// output = weightsᵀ · input + bias, where the bias may be empty.
struct Affine {
  Matrix input, weights, bias, output;
  std::optional<Activate> then{};
  std::optional<Add> then_add{};  ///< Of the same shape, and last.
};

/// input_gradient = weights · output_gradient.
struct InputGradient {
  Matrix weights, output_gradient, input_gradient;
  std::optional<ActivateGradient> then{};
};

/// The gradients of an affine map's parameters. A slot that has no gradient matrix is updated on
/// the spot, which gives the same bytes as storing the gradient and running `Update`.
struct ParameterGradient {
  Matrix input, output_gradient;
  Slot weights, bias;
  Matrix scratch;  ///< (samples, outputs)
};

struct Softmax {
  Matrix input, output;
};

struct SoftmaxGradient {
  Matrix output, gradient;
};

/// Zeroes a share `rate` of the values and scales up the rest. The mask depends only on the seed,
/// the step and the position, so running this on the gradient is the backward pass.
struct Dropout {
  float rate = 0;
  std::uint64_t seed = 0;
  Matrix input, output;
};

/// output = (input - mean) * inverse_deviation * scale + shift.
struct Normalize {
  Matrix input, output, scale, shift;
  Matrix mean, inverse_deviation;  ///< Written here, for the backward pass.
  float epsilon = 0;
};

/// Over the samples of each feature. Inference, and a training batch of one sample, use the
/// running statistics and leave them unchanged.
struct BatchNorm {
  Normalize normalize;
  Matrix running_mean, running_variance;
  float momentum = 0;
  bool training = false;

  [[nodiscard]] constexpr bool uses_batch(std::size_t samples) const {
    return training && samples > 1;
  }
};

/// Over the features of each sample.
struct LayerNorm {
  Normalize normalize;
};

/// Turns `gradient` from the output's into the input's, and stores the parameters' if it has room.
template <class Forward>
struct NormGradient {
  Forward forward;
  Matrix gradient, scale_gradient, shift_gradient;
};
using BatchNormGradient = NormGradient<BatchNorm>;
using LayerNormGradient = NormGradient<LayerNorm>;

/// Looks each input up as its route says. The tables are (entries, width), and may be empty.
struct Embed {
  std::vector<Route> routes;
  Matrix input, output;
  Matrix steps{}, categories{};
  Matrix sums{};  ///< Scratch, as large as `steps`.
};

struct EmbedGradient {
  Embed forward;
  Matrix output_gradient, step_gradient, category_gradient;
  /// An `Update` of a sparse slot follows. A back end whose update zeroes what it has used need not
  /// clear the table.
  bool is_cleared_by_update = false;
};

/// Adds each sample's loss to the back end's tally and, if `gradient` is not empty, stores the
/// gradient of their mean. Cross-entropies take logits. A target that is NaN adds nothing.
struct Loss {
  LossOptions loss;
  Matrix outputs;
  Matrix targets;  ///< As `outputs`, unless they are `indexed`.
  Matrix weights;  ///< One per sample, or empty.
  Matrix gradient;
  Matrix sample_losses;  ///< Written too, as (1, samples).
  bool indexed = false;  ///< The targets are one row of class indices.
};

/// Sets this step's `clip_scale` so that the joint norm of the gradients is at most `max_norm`.
struct ClipGradients {
  std::vector<Matrix> gradients;
  float max_norm = 0;
};

struct Update {
  Slot slot;
  std::optional<Embed> lookups{};  ///< If present, only the rows that it looked up have a gradient.
};

/// In place of `Update`, by the step's MuonRule.
struct Muon {
  Slot slot;
  std::size_t steps = 0;
  /// Scratch. `x` is the weights' shape or its transpose, whichever has the fewer columns.
  Matrix x, next_x, wide;
  Matrix gram, polynomial;  ///< Scratch, square on the shorter side.

  /// Only then is there a `wide`, of the weights' own shape.
  [[nodiscard]] constexpr bool transposes() const { return slot.value.columns > slot.value.rows; }
};

/// Keeps each element of `value` between those of `low` and `high`.
struct Clamp {
  Matrix value, low, high;
};

/// Moves `average` towards `value` by the step's `average_share`.
struct Average {
  Matrix value, average;
};

}  // namespace op

using Operation =
    std::variant<op::Gather, op::Activate, op::ActivateGradient, op::Affine, op::InputGradient,
                 op::ParameterGradient, op::Softmax, op::SoftmaxGradient, op::Dropout,
                 op::BatchNorm, op::BatchNormGradient, op::LayerNorm, op::LayerNormGradient,
                 op::Embed, op::EmbedGradient, op::Add, op::Loss, op::ClipGradients, op::Update,
                 op::Muon, op::Clamp, op::Average>;

}  // namespace vnet
