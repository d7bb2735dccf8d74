#include "vnet/engine/nn/input_lookups.hpp"

#include <algorithm>
#include <vector>

namespace vnet {
namespace {

// Derivatives are seldom asked for, so the host does this for every back end.
void add_input_gradient(const Program& program, const op::Embed& lookup, Matrix input_gradient,
                        Matrix output_gradient, std::size_t samples) {
  const Array positions = program.read(lookup.input, samples);
  const Array outputs = program.read(output_gradient, samples);
  Array inputs = program.read(input_gradient, samples);
  Array steps = Array::from_shape({lookup.steps.rows, lookup.steps.columns});
  if (lookup.steps)
    program.parameters().backend().read(lookup.steps, HostOrder::same, steps.data());
  for (std::size_t sample = 0; sample < samples; ++sample) {
    for (std::size_t i = 0; i < lookup.routes.size(); ++i) {
      const Route& route = lookup.routes[i];
      if (route.kind == Route::Kind::copy) inputs(sample, i) += outputs(sample, route.output);
      if (route.kind != Route::Kind::number) continue;
      const std::size_t bin =
          std::min(static_cast<std::size_t>(positions(sample, i)), route.entries - 1);
      for (std::size_t j = 0; j < steps.shape(1); ++j)
        inputs(sample, i) += steps(route.first_entry + bin, j) * outputs(sample, route.output + j);
    }
  }
  program.write(inputs, input_gradient);
}

}  // namespace

void lower_lookup(Program& program, const op::Embed& lookup, const Signal& input,
                  const Signal& output) {
  program.forward(lookup);
  if (program.training() || !input.gradient) return;
  program.backward([=, &program](std::size_t samples) {
    add_input_gradient(program, lookup, input.gradient, output.gradient, samples);
  });
}

Signal lower_selection(Program& program, const Signal& input,
                       std::span<const std::size_t> selected) {
  std::vector<Route> routes(input.values.rows, {Route::Kind::left_out});
  for (std::size_t i = 0; i < selected.size(); ++i) routes[selected[i]] = {.output = i};
  const Signal output = program.new_signal(selected.size(), static_cast<bool>(input.gradient));
  lower_lookup(program, {routes, input.values, output.values}, input, output);
  // An Embedding that comes next adds to this gradient in its turn.
  if (output.gradient)
    program.forward(op::Add{program.new_batch(selected.size()), {}, output.gradient});
  return output;
}

Signal lower_bypass(Program& program, const Signal& signal, std::span<const std::size_t> sources,
                    Matrix slopes) {
  const Signal selected = lower_selection(program, program.inputs(), sources);
  const Matrix rise = program.new_batch(slopes.columns);
  const Signal output = program.signal_after(signal, false);
  program.forward(op::Affine{selected.values, slopes, {}, rise});
  program.forward(op::Add{signal.values, rise, output.values});
  if (selected.gradient)
    program.backward(op::InputGradient{slopes, output.gradient, selected.gradient});
  return output;
}

}  // namespace vnet
