#include "vnet/use/export/stages.hpp"

#include "vnet/core/error.hpp"
#include "vnet/engine/nn/embedding.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/trend.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// Empty if there is no such tensor. A transposed one comes as (inputs, outputs).
stage::Values values_of(Layer& layer, std::string_view name) {
  for (const NamedParameter& named : layer.parameters()) {
    if (named.name != name) continue;
    const Tensor& tensor = named.parameter->value;
    if (!named.parameter->transposed) return {tensor.storage().begin(), tensor.storage().end()};
    return {tensor.begin<xt::layout_type::column_major>(),
            tensor.end<xt::layout_type::column_major>()};
  }
  return {};
}

stage::Affine affine_stage(Layer& layer) {
  const bool dense = layer.type() == "DenseLayer";
  stage::Affine affine{values_of(layer, dense ? "weights" : "weight"),
                       values_of(layer, dense ? "biases" : "bias")};
  affine.bias.resize(layer.outputs());
  return affine;
}

stage::Rescale batch_norm_stage(Layer& layer, float epsilon) {
  stage::Rescale rescale{values_of(layer, "running_mean"), values_of(layer, "weight"),
                         values_of(layer, "bias")};
  const stage::Values variance = values_of(layer, "running_var");
  for (std::size_t i = 0; i < variance.size(); ++i)
    rescale.scale[i] *= 1 / std::sqrt(variance[i] + epsilon);
  return rescale;
}

stage::Embedding embedding_stage(Embedding& layer, const LayerSpec& spec) {
  stage::Embedding embedding{.routes = layer.routes(),
                             .number_width = spec.whole("number_width"),
                             .category_width = spec.whole("category_width"),
                             .steps = values_of(layer, "steps"),
                             .categories = values_of(layer, "categories")};
  const std::size_t width = embedding.number_width;
  embedding.sums.resize(embedding.steps.size());
  for (const Route& route : embedding.routes) {
    if (route.kind != Route::Kind::number || width == 0) continue;
    const float* const steps = &embedding.steps[route.first_entry * width];
    float* const sums = &embedding.sums[route.first_entry * width];
    const std::size_t anchor = route.anchor * width;
    for (std::size_t i = anchor + width; i < route.entries * width; ++i)
      sums[i] = sums[i - width] + steps[i - width];
    for (std::size_t i = anchor; i-- > 0;)
      sums[i] = (i + width < anchor ? sums[i + width] : 0) - steps[i];
  }
  return embedding;
}

Stages stages_of(const Sequential& network, std::span<const LayerSpec> specs);

decltype(Stage::work) work_of(Layer& layer, const LayerSpec& spec) {
  const auto real = [&](const char* key) {
    return spec.has(key) ? static_cast<float>(spec.number(key)) : 0;
  };
  if (traits_of(spec.type).is_affine()) return affine_stage(layer);
  if (const auto kind = activation_names.find(spec.type)) return Activation{*kind, real("alpha")};
  if (spec.type == "Softmax") return stage::Softmax{};
  if (spec.type == "BatchNorm") return batch_norm_stage(layer, real("epsilon"));
  if (spec.type == "LayerNorm")
    return stage::LayerNorm{values_of(layer, "weight"), values_of(layer, "bias"), real("epsilon")};
  if (spec.type == "Gain") {
    const stage::Values zeros(layer.inputs());
    return stage::Rescale{zeros, values_of(layer, "weight"), zeros};
  }
  if (auto* const embedding = dynamic_cast<Embedding*>(&layer))
    return embedding_stage(*embedding, spec);
  if (const auto* const trend = dynamic_cast<const Trend*>(&layer))
    return stage::Trend{trend->sources(), values_of(layer, "slopes")};
  if (const auto* const block = dynamic_cast<const Residual*>(&layer))
    return stage::Residual{stages_of(*block, spec.layers)};
  throw Error(Failure::usage,
              "the layer type " + quote(spec.type) + " is not built in, so it cannot be exported",
              "predict with vnet::Predictor, in a program that registers it");
}

Stages stages_of(const Sequential& network, std::span<const LayerSpec> specs) {
  Stages stages;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    Layer& layer = network[i];
    if (!traits_of(specs[i].type).passes_through)
      stages.push_back({layer.inputs(), layer.outputs(), work_of(layer, specs[i])});
  }
  return stages;
}

}  // namespace

Inference inference_of(const ModelData& model) {
  std::string flags;
  for (const Feature& feature : model.preprocessing.features) {
    if (feature.text) flags += " --ignore " + quote(feature.name);
  }
  if (!flags.empty())
    throw Error(Failure::usage, "a model of free text cannot be exported",
                "predict with vnet predict or vnet::Predictor, or train again with" + flags);
  const Members members =
      load_members(model.spec, model.preprocessing, model.weights->tensors(), model.spec.ensemble);
  const std::vector<MemberSettings> settings = members_of(model.spec);
  const LossOptions& loss = model.spec.training.loss;
  Inference inference{{},
                      member_weights(model.spec),
                      members.front().outputs(),
                      head_of(members.front(), loss).link};
  const double mean_weight = standard_scaling(inference.weights).center;
  for (std::size_t i = 0; i < members.size(); ++i) {
    inference.weights[i] /= mean_weight;
    inference.members.push_back(
        stages_of(members[i], settings[i].layers.first(head_of(members[i], loss).layers)));
  }
  return inference;
}

Stages interval_stages(const ModelData& model) {
  return stages_of(model.intervals->network(model.preprocessing), model.intervals->layer_specs());
}

}  // namespace vnet
