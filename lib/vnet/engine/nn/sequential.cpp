#include "vnet/engine/nn/sequential.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"
#include "vnet/engine/nn/input_lookups.hpp"
#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {

Sequential& Sequential::add(std::unique_ptr<Layer> layer) {
  if (inputs() != 0) {
    throw Error(Failure::usage, "cannot add a layer to a Sequential that has already run",
                "add all layers before the first forward or fit");
  }
  layers_.push_back(std::move(layer));
  return *this;
}

std::size_t Sequential::configure(const Site& site) {
  Site inner = site;
  inner.nested = true;
  if (site.nested) inner.routes.clear();
  offset_ = std::exchange(inner.offset, {});
  if (offset_) {
    --inner.inputs;
    inner.routes.erase(inner.routes.begin() + static_cast<std::ptrdiff_t>(*offset_));
  }
  for (std::size_t index = 0; index < size(); ++index) {
    Layer& layer = *layers_[index];
    inner.seed = derive_seed(site.seed, SeedUse::layer, index);
    inner.place = fmt::format("{}layers[{}]", site.nested ? site.place + "." : "", index);
    inner.prefix = fmt::format("{}{}.", site.prefix, index);
    inner.is_output_layer = !site.nested && index == last_affine();
    const std::size_t width = layer.build(inner);
    // Messages point at the layer that set the width, not at an activation after it.
    if (width != inner.inputs || traits_of(layer.type()).is_affine()) {
      inner.source = fmt::format("{} ({})", inner.place, layer.type());
    }
    inner.inputs = width;
    inner.routes.clear();
  }
  return inner.inputs;
}

std::vector<NamedParameter> Sequential::parameters() {
  std::vector<NamedParameter> named;
  for (std::size_t index = 0; index < size(); ++index) {
    for (const auto& [name, parameter] : layers_[index]->parameters()) {
      named.push_back({fmt::format("{}.{}", index, name), parameter});
    }
  }
  return named;
}

std::optional<std::size_t> Sequential::last_affine() const {
  for (std::size_t index = size(); index-- > 0;) {
    if (traits_of(layers_[index]->type()).is_affine()) return index;
  }
  return std::nullopt;
}

Signal Sequential::lower_first(std::size_t count, Program& program, Signal signal) {
  if (offset_) {
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < inputs(); ++i) {
      if (i != *offset_) others.push_back(i);
    }
    signal = lower_selection(program, signal, others);
  }
  for (std::size_t index = 0; index < count; ++index) {
    const Signal input = std::exchange(signal, layers_[index]->lower(program, signal));
    if (input.values.data != signal.values.data) program.release(input);
  }
  if (!offset_ || count < size()) return signal;

  const Matrix ones = program.new_matrix(1, outputs());
  program.parameters().backend().write(std::vector(outputs(), 1.0F).data(), HostOrder::same, ones);
  return lower_bypass(program, signal, {&*offset_, 1}, ones);
}

Signal Sequential::lower(Program& program, const Signal& input) {
  return lower_first(size(), program, input);
}

std::size_t Residual::configure(const Site& site) {
  const std::size_t width = Sequential::configure(site);
  if (width != site.inputs) {
    throw Error(
        Failure::usage,
        fmt::format("{} (Residual) takes {}, but its layers give {}", site.place,
                    counted(site.inputs, "value"), width),
        fmt::format("end them with a width of {}, so that the two can be added", site.inputs));
  }
  return width;
}

Signal Residual::lower(Program& program, const Signal& input) {
  Signal branch{.values = input.values, .gradient = {}, .disposable = false};
  if (input.gradient) {
    branch.gradient = program.new_batch(inputs());
    program.backward(op::Add{input.gradient, branch.gradient, input.gradient});
  }
  branch = Sequential::lower(program, branch);

  Signal output = program.signal_after(branch, true);
  program.forward(op::Add{input.values, branch.values, output.values});
  if (input.gradient) {
    output.gradient = input.gradient;
    program.backward(op::Add{output.gradient, {}, branch.gradient});
  }
  return output;
}

std::size_t parameter_count(Layer& layer) {
  std::size_t count = 0;
  for (const auto& [name, parameter] : layer.parameters()) {
    if (!parameter->statistic) count += size_of(parameter->shape());
  }
  return count;
}

}  // namespace vnet
