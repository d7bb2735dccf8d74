#include "vnet/engine/nn/normalization.hpp"

#include "vnet/engine/nn/shared_batch_norm.hpp"

namespace vnet {
namespace {

// Completes `forward`, whose own keys are set, and adds it with its backward pass.
template <class Forward>
Signal lower_norm(Program& program, const Signal& input, const Parameter& weight,
                  const Parameter* bias, std::size_t statistics, Forward forward) {
  Parameters& parameters = program.parameters();
  Signal output = program.signal_after(input, !program.goes_backward());
  if (program.training() && weight.trainable && !output.gradient) {
    output.gradient = program.new_batch(input.values.rows);
  }
  op::Normalize& normalize = forward.normalize;
  normalize.input = input.values;
  normalize.output = output.values;
  normalize.scale = parameters.slot(weight).value;
  normalize.shift =
      bias != nullptr ? parameters.slot(*bias).value : program.new_matrix(1, input.values.rows);
  normalize.mean = program.new_matrix(1, statistics);
  normalize.inverse_deviation = program.new_matrix(1, statistics);
  const bool learns = output.gradient && program.training();
  const Matrix scale_gradient = learns ? parameters.gradient(weight) : Matrix{};
  const Matrix shift_gradient = learns && bias != nullptr ? parameters.gradient(*bias) : Matrix{};
  if constexpr (std::is_same_v<Forward, op::BatchNorm>) {
    if (forward.training && program.ranks().size() > 1) {
      forward = measure_across_ranks(program, forward);
      correct_across_ranks(program, {forward, output.gradient, scale_gradient, shift_gradient});
    }
  }
  program.forward(forward);
  if (output.gradient)
    program.backward(
        op::NormGradient<Forward>{forward, output.gradient, scale_gradient, shift_gradient});
  return output;
}

}  // namespace

std::size_t BatchNorm::configure(const Site& site) {
  weight_ = &declare(site, "weight", {site.inputs}, 1.0F);
  bias_ = &declare(site, "bias", {site.inputs}, 0.0F);
  running_mean_ = &declare(site, "running_mean", {site.inputs}, 0.0F);
  running_variance_ = &declare(site, "running_var", {site.inputs}, 1.0F);
  weight_->trainable = bias_->trainable = options_.trainable;
  running_mean_->trainable = running_variance_->trainable = false;
  running_mean_->statistic = running_variance_->statistic = true;
  return site.inputs;
}

Signal BatchNorm::lower(Program& program, const Signal& input) {
  op::BatchNorm forward;
  forward.normalize.epsilon = options_.epsilon;
  forward.running_mean = program.parameters().slot(*running_mean_).value;
  forward.running_variance = program.parameters().slot(*running_variance_).value;
  forward.momentum = options_.momentum;
  forward.training = program.training() && options_.trainable;
  return lower_norm(program, input, *weight_, bias_, inputs(), forward);
}

std::size_t LayerNorm::configure(const Site& site) {
  weight_ = &declare(site, "weight", {site.inputs}, 1.0F);
  bias_ = &declare(site, "bias", {site.inputs}, 0.0F);
  weight_->trainable = bias_->trainable = options_.trainable;
  return site.inputs;
}

Signal LayerNorm::lower(Program& program, const Signal& input) {
  op::LayerNorm forward;
  forward.normalize.epsilon = options_.epsilon;
  return lower_norm(program, input, *weight_, bias_, program.capacity(), forward);
}

std::size_t Gain::configure(const Site& site) {
  weight_ = &declare(site, "weight", {site.inputs}, 1.0F);
  weight_->trainable = options_.trainable;
  weight_->rate_factor = options_.rate_factor;
  return site.inputs;
}

// A BatchNorm with a fixed mean of 0 and variance of 1, and no bias.
Signal Gain::lower(Program& program, const Signal& input) {
  op::BatchNorm forward;
  forward.running_mean = forward.running_variance = program.new_matrix(1, inputs());
  forward.normalize.epsilon = 1;
  return lower_norm(program, input, *weight_, nullptr, inputs(), forward);
}

}  // namespace vnet
