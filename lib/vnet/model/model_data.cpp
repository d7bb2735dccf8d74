#include "vnet/model/model_data.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>
#include <utility>

#include "vnet/model/preprocessing_json.hpp"
#include "vnet/model/sealed.hpp"
#include "vnet/nn/factory.hpp"
#include "vnet/nn/head.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {

std::string encode_model(const ModelData& model) {
  return seal(SealedKind::model,
              {{"spec", write_spec(model.spec, SpecScope::model)},
               {"preprocessing", write_preprocessing(model.preprocessing)},
               {"threshold", model.threshold}},
              model.tensors);
}

ModelData decode_model(TensorFile file) {
  const Json description = unseal(SealedKind::model, file);
  try {
    ModelData model{read_spec(Config(description.at("spec")), layer_types()),
                    read_preprocessing(description.at("preprocessing")),
                    description.at("threshold").get<double>(), std::move(file.tensors)};
    const Sequential network = load_network(model.spec, model.preprocessing, model.tensors);
    check_outputs(network, model.preprocessing.targets);
    std::ignore = head_of(network, model.spec.training.loss);
    return model;
  } catch (const Json::exception&) {
    throw Error(Failure::file, "its description is incomplete", "train the model anew");
  } catch (const Error& error) {
    if (error.failure() != Failure::usage) throw;
    throw Error(Failure::file, error.what(),
                "a model with a layer of your own opens only in a program that registers it, and "
                "one from a newer vnet needs that version");
  }
}

Sequential load_network(const Spec& spec, const Preprocessing& preprocessing,
                        const Tensors& tensors) {
  Sequential network = make_network(spec.layers, {.inputs = preprocessing.width(),
                                                  .seed = spec.seed.value_or(0),
                                                  .source = "the data",
                                                  .saved = &tensors});
  std::set<std::string> used;
  for (const NamedParameter& parameter : network.parameters()) used.insert(parameter.name);
  for (const auto& [name, tensor] : tensors) {
    if (used.contains(name)) continue;
    throw Error(Failure::usage,
                fmt::format("no layer takes the saved tensor {} of shape {}", quote(name),
                            shape_text(tensor)),
                "list the layers as they were saved, activations included");
  }
  return network;
}

void check_outputs(const Sequential& network, const Targets& targets) {
  const bool one_will_do = targets.form == TargetForm::label && targets.is_binary();
  if (network.outputs() == targets.width() || (one_will_do && network.outputs() == 1)) return;
  const std::string needed =
      targets.form == TargetForm::label
          ? fmt::format("{} has {}", quote(targets.columns.front().name),
                        counted(targets.width(), "class"))
          : fmt::format("data.target names {}", counted(targets.width(), "column"));
  throw Error(
      Failure::usage,
      fmt::format("layers ends with {}, but {}", counted(network.outputs(), "output"), needed),
      fmt::format("give the last DenseLayer or Linear {}{}", counted(targets.width(), "output"),
                  targets.form == TargetForm::values ? ", or pass --task classification" : ""));
}

}  // namespace vnet
