#include "vnet/use/export/stages.hpp"

#include "vnet/core/error.hpp"
#include "vnet/engine/nn/embedding.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/engine/nn/trend.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/use/export/int8.hpp"

namespace vnet {
namespace {

// Returns nothing if there is no such tensor. A transposed one comes as (inputs, outputs).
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
  return {.routes = layer.routes(),
          .number_width = spec.whole("number_width"),
          .category_width = spec.whole("category_width"),
          .steps = values_of(layer, "steps"),
          .categories = values_of(layer, "categories")};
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

// The stages of a whole network, up to where the loss takes over.
Stages network_stages(const Sequential& network, std::span<const LayerSpec> specs) {
  Stages stages = stages_of(network, specs);
  const std::optional<std::size_t> offset = network.offset();
  if (!offset) return stages;
  std::vector<Route> others(network.inputs());
  others[*offset].kind = Route::Kind::left_out;
  stages.insert(stages.begin(), {network.inputs(), network.inputs() - 1, stage::Embedding{others}});
  stages.push_back({network.outputs(), network.outputs(),
                    stage::Trend{{*offset}, stage::Values(network.outputs(), 1)}});
  return stages;
}

}  // namespace

stage::Values stage::Embedding::table_of(const Route& route) const {
  const bool is_number = route.kind == Route::Kind::number;
  if (!is_number && route.kind != Route::Kind::category) return {};
  const std::size_t width = is_number ? number_width : category_width;
  const auto own = std::span(is_number ? steps : categories)
                       .subspan(route.first_entry * width, route.entries * width);
  return is_number ? knots_of(own, width, route.anchor) : Values(own.begin(), own.end());
}

stage::Values stage::Embedding::sums() const {
  Values all;
  for (const Route& route : routes) {
    if (route.kind != Route::Kind::number) continue;
    const Values knots = table_of(route);
    all.insert(all.end(), knots.begin(), knots.end() - static_cast<std::ptrdiff_t>(number_width));
  }
  return all;
}

StagedModel staged_model(const ModelData& model) {
  const Members members =
      load_members(model.spec, model.preprocessing, model.weights->tensors(), model.spec.ensemble);
  const std::vector<MemberSettings> settings = members_of(model.spec);
  const LossOptions& loss = model.spec.training.loss;
  StagedModel staged{{},
                     member_weights(model.spec),
                     members.front().outputs(),
                     head_of(members.front(), loss).link};
  const double mean_weight = standard_scaling(staged.weights).center;
  for (std::size_t i = 0; i < members.size(); ++i) {
    staged.weights[i] /= mean_weight;
    staged.members.push_back(
        network_stages(members[i], settings[i].layers.first(head_of(members[i], loss).layers)));
  }
  return staged;
}

Stages interval_stages(const ModelData& model) {
  return stages_of(model.intervals->network(model.preprocessing), model.intervals->layer_specs());
}

}  // namespace vnet
