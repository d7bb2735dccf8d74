#include "vnet/plan/starting_weights.hpp"

#include <fmt/format.h>

#include <utility>

#include "vnet/model/sealed.hpp"

namespace vnet {
namespace {

void adapt_from_pytorch(std::span<const LayerSpec> layers, const std::string& path,
                        const std::string& prefix, Tensors& tensors, Notes& notes) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string place = fmt::format("{}[{}]", path, i);
    const std::string name = fmt::format("{}{}.", prefix, i);
    if (layers[i].type == "LeakyReLU" && !layers[i].written("alpha")) {
      notes.warn(place +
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
    adapt_from_pytorch(layers[i].layers, place + ".layers", name, tensors, notes);
  }
}

}  // namespace

StartingWeights::StartingWeights(Path file) : file_(std::move(file)) {
  TensorFile content = read_safetensors(file_);
  if (is_sealed(content, SealedKind::model) || is_sealed(content, SealedKind::checkpoint)) {
    model_.emplace(decode_model(std::move(content), file_.string()));
  } else {
    tensors_ = std::move(content.tensors);
  }
}

Members StartingWeights::load(const Spec& spec, const Preprocessing& preprocessing,
                              Notes& notes) const {
  if (const ModelData* own = model();
      own != nullptr && own->spec.ensemble > 1 && own->spec.ensemble != spec.ensemble) {
    throw Error(Failure::usage,
                fmt::format("init_from names an ensemble of {}, but ensemble is {}",
                            own->spec.ensemble, spec.ensemble),
                fmt::format("set ensemble to {}", own->spec.ensemble));
  }
  Tensors tensors = model_ ? model_->tensors() : tensors_;
  if (!model_) adapt_from_pytorch(spec.layers, "layers", "", tensors, notes);
  try {
    return load_members(spec, preprocessing, tensors);
  } catch (const Error& error) {
    throw error.within("init_from " + file_.string());
  }
}

}  // namespace vnet
