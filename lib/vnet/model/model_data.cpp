#include "vnet/model/model_data.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>
#include <utility>

#include "vnet/core/random.hpp"
#include "vnet/features/bins.hpp"
#include "vnet/model/preprocessing_json.hpp"
#include "vnet/model/sealed.hpp"
#include "vnet/nn/factory.hpp"
#include "vnet/nn/head.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

std::vector<Route> routes_of(const Preprocessing& preprocessing) {
  std::vector<Route> routes;
  for (const Feature& feature : preprocessing.features) {
    const std::size_t first = routes.size();
    routes.resize(first + feature.width());
    if (feature.is_embedded_category) routes[first] = {Route::Kind::category, feature.levels()};
    if (feature.edges.empty()) continue;
    // Anchored at the median, so that a step is learned only from the rows beyond it.
    routes[first + 1] = {Route::Kind::number, feature.edges.size() - 1,
                         static_cast<std::size_t>(position_among(feature.edges, feature.fill))};
  }
  return routes;
}

Members build_members(const Spec& spec, const Preprocessing& preprocessing, const Tensors* saved,
                      std::size_t saved_members) {
  const std::vector<Route> routes = routes_of(preprocessing);
  Members members;
  for (std::size_t i = 0; i < spec.ensemble; ++i) {
    members.push_back(
        make_network(spec.layers, {.inputs = routes.size(),
                                   .seed = member_seed(spec.seed.value_or(0), i, spec.ensemble),
                                   .source = "the data",
                                   .saved = saved,
                                   .prefix = member_prefix(i, saved_members),
                                   .routes = routes}));
  }
  return members;
}

ModelData checked_model(TensorFile file) {
  const Json description = unseal(SealedKind::model, file);
  try {
    ModelData model{read_spec(Config(description.at("spec")), layer_types()),
                    read_preprocessing(description.at("preprocessing")),
                    description.at("threshold").get<double>(), std::move(file.tensors)};
    if (description.contains("stream_times"))
      model.stream_times = description["stream_times"].get<std::vector<double>>();
    const Members members = load_members(model.spec, model.preprocessing, model.tensors);
    check_outputs(members.front(), model.preprocessing.targets);
    std::ignore = head_of(members.front(), model.spec.training.loss);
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

}  // namespace

std::string encode_model(const ModelData& model) {
  Json description{{"spec", write_spec(model.spec, SpecScope::model)},
                   {"preprocessing", write_preprocessing(model.preprocessing)},
                   {"threshold", model.threshold}};
  if (model.stream_times) description["stream_times"] = *model.stream_times;
  return seal(SealedKind::model, description, model.tensors);
}

ModelData decode_model(TensorFile file, const std::string& origin) {
  try {
    return checked_model(std::move(file));
  } catch (const Error& error) {
    throw error.within(origin);
  }
}

Members make_members(const Spec& spec, const Preprocessing& preprocessing) {
  return build_members(spec, preprocessing, nullptr, spec.ensemble);
}

Members load_members(const Spec& spec, const Preprocessing& preprocessing, const Tensors& tensors) {
  const bool by_member = std::ranges::any_of(tensors, [&](const auto& entry) {
    return entry.first.starts_with(member_prefix(0, spec.ensemble));
  });
  const std::size_t saved_members = by_member ? spec.ensemble : 1;
  Members members = build_members(spec, preprocessing, &tensors, saved_members);
  std::set<std::string> used;
  for (const NamedParameter& parameter : parameters_of(std::span(members).first(saved_members)))
    used.insert(parameter.name);
  for (const auto& [name, tensor] : tensors) {
    if (used.contains(name)) continue;
    throw Error(Failure::usage,
                fmt::format("no layer takes the saved tensor {} of shape {}", quote(name),
                            shape_text(tensor)),
                "list the layers as they were saved, activations included");
  }
  return members;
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
