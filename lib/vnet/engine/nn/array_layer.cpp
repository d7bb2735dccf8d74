#include "vnet/engine/nn/array_layer.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"

namespace vnet {
namespace {

void check_size(const std::string& what, std::size_t given, std::size_t needed) {
  if (given == needed) return;
  throw Error(Failure::usage, fmt::format("{} has {} values, but needs {}", what, given, needed),
              "keep to the widths and shapes that configure declared");
}

}  // namespace

Signal ArrayLayer::lower(Program& program, const Signal& input) {
  Parameters& device = program.parameters();
  const std::vector<NamedParameter> own = parameters();
  bool learns = false;
  for (const NamedParameter& named : own) {
    if (program.training() && device.gradient(*named.parameter)) learns = true;
  }
  const Signal output = program.new_signal(outputs(), learns || input.gradient);

  const auto deliver = [this, &program](const Array& values, Matrix batch, std::size_t samples) {
    check_size("a column from " + type(), values.shape(0), samples);
    check_size("a row from " + type(), values.shape(1), batch.rows);
    program.write(values, batch);
  };
  program.forward([=, this, &program, &device](std::size_t samples) {
    if (samples == 0) return;
    for (const NamedParameter& named : own) device.download(*named.parameter);
    deliver(compute(program.read(input.values, samples), program.mode()), output.values, samples);
    for (const auto& [name, parameter] : own) {
      if (!parameter->trainable)
        device.upload(*parameter, parameter->value, device.slot(*parameter).value);
    }
  });
  if (!output.gradient) return output;
  program.backward([=, this, &program, &device](std::size_t samples) {
    if (samples == 0) return;
    const Array dinputs =
        differentiate(program.read(input.values, samples), program.read(output.gradient, samples));
    if (input.gradient) deliver(dinputs, input.gradient, samples);
    for (const auto& [name, parameter] : own) {
      if (!parameter->trainable || !program.training()) continue;
      check_size(fmt::format("the gradient of {}'s {}", type(), name), parameter->gradient.size(),
                 parameter->value.size());
      device.upload(*parameter, parameter->gradient, device.gradient(*parameter));
    }
  });
  return output;
}

}  // namespace vnet
