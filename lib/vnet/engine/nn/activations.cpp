#include "vnet/engine/nn/activations.hpp"

#include "vnet/core/error.hpp"

namespace vnet {

std::string ActivationLayer::type() const { return activation_names(activation_.kind); }

std::size_t ActivationLayer::configure(const Site& site) {
  // The backward pass tells the two sides apart by the sign of the output.
  if (activation_.alpha < 0) {
    throw Error(Failure::usage, site.place + ".alpha is negative", "make it at least 0");
  }
  return site.inputs;
}

Signal ActivationLayer::lower(Program& program, const Signal& input) {
  const bool keeps_output = input.gradient && activation_.slope_from_output();
  const bool keeps_input = input.gradient && !keeps_output;
  Signal output = program.signal_after(input, !keeps_input);
  output.disposable = !keeps_output;
  // Only GELU's gradient rounds the same when its slope is worked out first.
  const bool may_save_slope =
      keeps_input && input.disposable && activation_.kind == ActivationKind::gelu;
  program.forward(op::Activate{activation_, input.values, output.values, may_save_slope});
  if (input.gradient) {
    program.backward(op::ActivateGradient{activation_, keeps_output ? output.values : input.values,
                                          input.gradient, may_save_slope});
  }
  return output;
}

Signal Softmax::lower(Program& program, const Signal& input) {
  Signal output = program.signal_after(input, true);
  output.disposable = !input.gradient;
  program.forward(op::Softmax{input.values, output.values});
  if (input.gradient) program.backward(op::SoftmaxGradient{output.values, input.gradient});
  return output;
}

Signal Identity::lower(Program& /*program*/, const Signal& input) { return input; }

}  // namespace vnet
