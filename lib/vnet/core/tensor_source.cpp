#include "vnet/core/tensor_source.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"

namespace vnet {

Tensor TensorSource::tensor(const std::string& name) const {
  const TensorShape& shape = shapes().at(name);
  require_memory(static_cast<double>(size_of(shape) * sizeof(float)), "the tensor " + quote(name));
  Tensor values = Tensor::from_shape(shape);
  read(name, 0, {values.data(), values.size()});
  return values;
}

Tensors TensorSource::tensors() const {
  Tensors all;
  for (const auto& [name, shape] : shapes()) all.emplace(name, tensor(name));
  return all;
}

HostTensors::HostTensors(const Tensors& tensors) : tensors_(&tensors) {
  for (const auto& [name, tensor] : tensors)
    shapes_.emplace(name, TensorShape(tensor.shape().begin(), tensor.shape().end()));
}

}  // namespace vnet
