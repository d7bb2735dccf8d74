#include "vnet/engine/nn/probe.hpp"

namespace vnet {

NetworkProbe::NetworkProbe(Sequential& network, std::size_t layers, Parameters& parameters,
                           Passes passes)
    : program_(parameters, {.capacity = most_rows, .differentiates = passes != Passes::forward}),
      input_(program_.new_signal(network.inputs(), true)) {
  input_.disposable = false;
  program_.set_inputs(input_);
  output_ = network.lower_first(layers, program_, input_);
  program_.seal();
}

void NetworkProbe::run_forward(const Array& inputs) {
  program_.write(inputs, input_.values);
  program_.begin({.samples = inputs.shape(0)});
  program_.run_forward();
}

Array NetworkProbe::outputs(const Array& inputs) {
  run_forward(inputs);
  return program_.read(output_.values, inputs.shape(0));
}

Array NetworkProbe::input_gradient(const Array& inputs, const Array& output_gradient) {
  run_forward(inputs);
  program_.write(xt::zeros_like(inputs), input_.gradient);
  program_.write(output_gradient, output_.gradient);
  program_.run_backward();
  return program_.read(input_.gradient, inputs.shape(0));
}

}  // namespace vnet
