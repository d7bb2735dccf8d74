#include "vnet/model/file/pytorch.hpp"

#include <fmt/format.h>

namespace vnet {
namespace {

void adapt(std::span<const LayerSpec> layers, const std::string& path, const std::string& prefix,
           Tensors& tensors) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string place = fmt::format("{}[{}]", path, i);
    const std::string name = fmt::format("{}{}.", prefix, i);
    if (layers[i].type == "LeakyReLU" && !layers[i].written("alpha")) {
      throw Error(
          Failure::usage,
          place + " is a LeakyReLU with no alpha, whose default is 0.1 in vnet but 0.01 in PyTorch",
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
    adapt(layers[i].layers, place + ".layers", name, tensors);
  }
}

}  // namespace

Tensors from_pytorch(Tensors tensors, std::span<const LayerSpec> layers) {
  adapt(layers, "layers", "", tensors);
  return tensors;
}

}  // namespace vnet
