#include "vnet/engine/nn/affine.hpp"

#include <fmt/format.h>

#include <cmath>

#include "vnet/core/error.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

// He's variance is 2 / fan_in, and Xavier's 2 / (fan_in + fan_out).
void draw(Tensor& weights, std::size_t fan, Distribution distribution, double scale,
          std::uint64_t seed) {
  Random random(seed);
  const double deviation = scale * std::sqrt(2 / static_cast<double>(fan));
  const double limit = scale * std::sqrt(6 / static_cast<double>(fan));
  for (float& weight : weights.storage()) {
    weight = static_cast<float>(distribution == Distribution::normal
                                    ? deviation * random.normal()
                                    : -limit + 2 * limit * random.uniform());
  }
}

}  // namespace

void Affine::check_widths(const Site& site, const char* fan_in_key, const char* fan_out_key,
                          std::size_t fan_out) const {
  if (const auto stated = stated_inputs(); stated && *stated != site.inputs) {
    throw Error(Failure::usage,
                fmt::format("{}.{} is {}, but {} gives {}", site.place, fan_in_key, *stated,
                            site.source, counted(site.inputs, "value")),
                fmt::format("set it to {}, or leave it out to have it inferred", site.inputs));
  }
  if (fan_out == 0) {
    throw Error(Failure::usage, fmt::format("{} has no {}", site.place, fan_out_key),
                "give it one; for a layer that changes nothing, use Identity");
  }
}

void Affine::adopt(const Site& site, Parameter& weights, Parameter* bias, bool trainable) {
  weights_ = &weights;
  bias_ = bias;
  weights_->trainable = trainable;
  weights_->is_hidden_matrix = !site.is_output_layer;
  if (bias_ != nullptr) bias_->trainable = trainable;
}

Parameter& Affine::weight_parameter() {
  build_if_stated();
  if (weights_ == nullptr) {
    throw Error(Failure::usage, type() + " has no weights until it knows its fan-in",
                "state the fan-in, or call forward first");
  }
  return *weights_;
}

Parameter& Affine::bias_parameter() {
  weight_parameter();
  return *bias_;
}

Signal Affine::lower(Program& program, const Signal& input) {
  Parameters& parameters = program.parameters();
  const bool learns = program.training() && weights_->trainable;
  const auto slot_of = [&](const Parameter* parameter) {
    if (parameter == nullptr) return Slot{};
    if (learns && !program.may_update_at_once(*parameter)) parameters.gradient(*parameter);
    return parameters.slot(*parameter);
  };
  const Slot weights = slot_of(weights_);
  const Slot bias = slot_of(bias_);

  const Signal output = program.new_signal(outputs(), learns || input.gradient);
  program.forward(op::Affine{input.values, weights.value, bias.value, output.values});
  if (learns) {
    program.backward(op::ParameterGradient{input.values, output.gradient, weights, bias,
                                           program.new_matrix(program.capacity(), outputs())});
  }
  // Added last, so it runs first: it needs the weights from before their update.
  if (input.gradient) {
    program.backward(op::InputGradient{weights.value, output.gradient, input.gradient});
  }
  return output;
}

std::size_t DenseLayer::configure(const Site& site) {
  const std::size_t width = options_.n_neurons;
  check_widths(site, "n_inputs", "n_neurons", width);
  const bool rectified = options_.activation == "relu" || options_.activation == "leaky_relu";
  const bool he = options_.init == Init::he || (options_.init == Init::automatic && rectified);
  Parameter& weights = declare(site, "weights", {site.inputs, width}, [&](Tensor& value) {
    draw(value, he ? site.inputs : site.inputs + width, options_.distribution, options_.init_scale,
         options_.seed.value_or(site.seed));
  });
  adopt(site, weights, &declare(site, "biases", {1, width}, options_.bias_init),
        options_.trainable);
  return width;
}

std::size_t Linear::configure(const Site& site) {
  const std::size_t width = options_.out_features;
  check_widths(site, "in_features", "out_features", width);
  Parameter& weight = declare(site, "weight", {width, site.inputs}, [&](Tensor& value) {
    draw(value, site.inputs, Distribution::normal, options_.init_scale,
         options_.seed.value_or(site.seed));
  });
  weight.transposed = true;
  adopt(site, weight, options_.bias ? &declare(site, "bias", {width}, 0.0F) : nullptr,
        options_.trainable);
  return width;
}

}  // namespace vnet
