#include "vnet/engine/nn/layer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {
namespace {

void check_saved(const TensorSource& saved, const Site& site, const std::string& name,
                 const TensorShape& shape) {
  const auto found = saved.shapes().find(name);
  if (found == saved.shapes().end()) {
    std::vector<std::string> names;
    for (const auto& entry : saved.shapes()) names.push_back(entry.first);
    throw Error(Failure::usage,
                fmt::format("{} needs the tensor {}, which the saved weights lack", site.place,
                            quote(name)),
                "list the layers as they were saved, each with its name if PyTorch gave it one; "
                "the file has " +
                    quote_list(names));
  }
  if (found->second == shape) return;
  throw Error(Failure::usage,
              fmt::format("the saved tensor {} has the shape ({}), but {} needs ({})", quote(name),
                          fmt::join(found->second, ", "), site.place, fmt::join(shape, ", ")),
              "give the layer, and the data, the widths that they were saved with");
}

}  // namespace

std::vector<std::size_t> Parameter::shape() const {
  return shared_shape.empty() ? TensorShape(value.shape().begin(), value.shape().end())
                              : shared_shape;
}

/// A program of just this layer, made for one call of `forward` and the `backward` after it.
struct Layer::Standalone {
  std::unique_ptr<Backend> backend = make_backend({.threads = 1});
  Parameters parameters;
  Program program;
  Signal input;
  Signal output;

  Standalone(Layer& layer, Mode mode, std::size_t rows)
      : parameters(*backend, layer.parameters(), 0),
        program(parameters, {.mode = mode, .capacity = rows}),
        input(program.new_signal(layer.inputs(), mode == Mode::training)),
        output(layer.lower(program, input)) {
    program.seal();
  }
};

Layer::Layer() = default;
Layer::~Layer() = default;

Layer::Layer(Layer&& other) noexcept { *this = std::move(other); }

Layer& Layer::operator=(Layer&& other) noexcept {
  standalone_.reset();  // the other's points at its old address, so it stays behind
  parameters_ = std::move(other.parameters_);
  inputs_ = other.inputs_;
  outputs_ = other.outputs_;
  dinputs_ = std::move(other.dinputs_);
  return *this;
}

std::size_t Layer::build(const Site& site) {
  if (site.inputs == 0) {
    throw Error(Failure::usage, fmt::format("{} gives {} no values", site.source, site.place),
                "pass an array of (rows, features) with at least one feature");
  }
  if (inputs_ == 0) {
    parameters_.clear();  // of an attempt that failed
    outputs_ = configure(site);
    inputs_ = site.inputs;
  } else if (inputs_ != site.inputs) {
    throw Error(Failure::usage,
                fmt::format("{} ({}) takes {}, but {} gives {}", site.place, type(),
                            counted(inputs_, "value"), site.source, site.inputs),
                "a layer keeps the width that it was first built for");
  }
  return outputs_;
}

void Layer::build_if_stated() {
  if (const auto width = stated_inputs(); width && inputs_ == 0) {
    build({.inputs = *width, .seed = fresh_seed()});
  }
}

Parameter& Layer::declare(const Site& site, const std::string& name,
                          const std::vector<std::size_t>& shape, const Initializer& initialize) {
  const std::string full_name = site.prefix + name;
  if (site.saved != nullptr) {
    check_saved(HostTensors(*site.saved), site, full_name, shape);
    return parameters_.emplace_back(Parameter{name, site.saved->at(full_name)});
  }
  if (site.shared != nullptr) {
    check_saved(*site.shared, site, full_name, shape);
    if (computes_on_host() || shape.empty())
      return parameters_.emplace_back(Parameter{name, site.shared->tensor(full_name)});
    return parameters_.emplace_back(Parameter{.name = name, .value = {}, .shared_shape = shape});
  }
  double size = 1;
  for (const std::size_t extent : shape) size *= static_cast<double>(extent);
  // Training holds it about four times: here, in the back end, and as the optimizer's state.
  require_memory(4 * size * sizeof(float), site.place);
  Parameter& parameter = parameters_.emplace_back(Parameter{name, Tensor::from_shape(shape)});
  initialize(parameter.value);
  return parameter;
}

Parameter& Layer::declare(const Site& site, const std::string& name,
                          const std::vector<std::size_t>& shape, float initial_value) {
  return declare(site, name, shape, [initial_value](Tensor& value) { value.fill(initial_value); });
}

std::vector<NamedParameter> Layer::parameters() {
  build_if_stated();
  std::vector<NamedParameter> named;
  for (Parameter& parameter : parameters_) named.push_back({parameter.name, &parameter});
  return named;
}

Tensors Layer::state_dict() {
  Tensors tensors;
  for (const auto& [name, parameter] : parameters()) tensors.emplace(name, parameter->value);
  return tensors;
}

Tensors Layer::grads() {
  Tensors tensors;
  for (const auto& [name, parameter] : parameters()) {
    if (parameter->trainable && parameter->gradient.dimension() > 0) {
      tensors.emplace(name, parameter->gradient);
    }
  }
  return tensors;
}

Array Layer::forward(const Array& inputs, Mode mode) {
  const std::size_t rows = inputs.shape(0);
  build({.inputs = inputs.shape(1), .seed = inputs_ == 0 ? fresh_seed() : 0});
  standalone_.reset();
  if (rows == 0) return Array::from_shape({0, outputs_});
  standalone_ = std::make_unique<Standalone>(*this, mode, rows);
  Program& program = standalone_->program;
  program.write(inputs, standalone_->input.values);
  program.begin({.samples = rows, .index = forward_calls_++});
  program.run_forward();
  standalone_->parameters.download();  // running statistics
  return program.read(standalone_->output.values, rows);
}

const Array& Layer::backward(const Array& dvalues) {
  if (!standalone_ || !standalone_->input.gradient) {
    throw Error(Failure::usage, type() + "::backward has no forward pass to go back through",
                "call forward in training mode first");
  }
  const std::size_t rows = standalone_->input.values.columns;
  if (dvalues.shape(0) != rows || dvalues.shape(1) != outputs_) {
    throw Error(Failure::usage,
                fmt::format("{}::backward got dvalues of ({}, {}), but the output was ({}, {})",
                            type(), dvalues.shape(0), dvalues.shape(1), rows, outputs_),
                "pass one gradient for each output");
  }
  Program& program = standalone_->program;
  program.write(dvalues, standalone_->output.gradient);
  program.run_backward();
  standalone_->parameters.download_gradients();
  dinputs_ = program.read(standalone_->input.gradient, rows);
  return dinputs_;
}

std::string shape_text(const Tensor& tensor) {
  return fmt::format("({})", fmt::join(tensor.shape(), ", "));
}

}  // namespace vnet
