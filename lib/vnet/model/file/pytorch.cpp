#include "vnet/model/file/pytorch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

// Gives `named` the tensors of each layer with a name, under vnet's names. `taken` gets their own.
void copy_named(std::span<const LayerSpec> layers, const std::string& path,
                const std::string& prefix, const Tensors& tensors, Tensors& named,
                std::set<std::string>& taken) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string place = fmt::format("{}[{}]", path, i);
    const std::string ours = fmt::format("{}{}.", prefix, i);
    // The inner layers come first, so that a block takes only what they leave.
    copy_named(layers[i].layers, place + ".layers", ours, tensors, named, taken);
    if (!layers[i].has("name")) continue;
    const std::string& name = layers[i].text("name");
    // A lone nn.Linear saves its tensors without a prefix.
    const std::string theirs = name.empty() ? "" : name + '.';
    std::vector<std::string> others;
    for (const auto& [key, tensor] : tensors) {
      if (!key.starts_with(theirs)) {
        others.push_back(key.substr(0, key.rfind('.')));
      } else if (taken.insert(key).second || layers[i].layers.empty()) {
        named.emplace(ours + key.substr(theirs.size()), tensor);
      }
    }
    if (others.size() < tensors.size()) continue;
    others.erase(std::unique(others.begin(), others.end()), others.end());
    throw Error(Failure::usage,
                fmt::format("{}.name is {}, but no tensor of init_from has that prefix", place,
                            quote(name)),
                suggest(name, others));
  }
}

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
  Tensors named;
  std::set<std::string> taken;
  copy_named(layers, "layers", "", tensors, named, taken);
  for (const std::string& key : taken) tensors.erase(key);
  named.merge(tensors);
  if (!tensors.empty())
    throw Error(Failure::usage,
                fmt::format("no layer takes the tensor {} of init_from, since the one at that "
                            "position has another name",
                            quote(tensors.begin()->first)),
                "give every layer with tensors its name");
  adapt(layers, "layers", "", named);
  return named;
}

}  // namespace vnet
