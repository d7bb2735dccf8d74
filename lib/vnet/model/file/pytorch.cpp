#include "vnet/model/file/pytorch.hpp"

#include <fmt/format.h>

namespace vnet {
namespace {

void adapt(std::span<const LayerSpec> layers, const std::string& path, const std::string& prefix,
           Tensors& tensors, Notes& notes) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string place = fmt::format("{}[{}]", path, i);
    const std::string name = fmt::format("{}{}.", prefix, i);
    if (layers[i].type == "LeakyReLU" && !layers[i].written("alpha")) {
      notes.warn({Topic::network},
                 place +
                     " is a LeakyReLU with no alpha: vnet's default is 0.1, but PyTorch's is 0.01; "
                     "write the one that the weights were trained with");
    }
    if (layers[i].type == "DenseLayer") {  // the same map as a Linear, stored the other way round
      if (auto weight = tensors.extract(name + "weight"))
        tensors.emplace(name + "weights", xt::transpose(weight.mapped()));
      if (auto bias = tensors.extract(name + "bias")) {
        bias.mapped().reshape({std::size_t{1}, bias.mapped().size()});
        tensors.emplace(name + "biases", std::move(bias.mapped()));
      }
    }
    adapt(layers[i].layers, place + ".layers", name, tensors, notes);
  }
}

}  // namespace

Tensors from_pytorch(Tensors tensors, std::span<const LayerSpec> layers, Notes& notes) {
  adapt(layers, "layers", "", tensors, notes);
  return tensors;
}

}  // namespace vnet
