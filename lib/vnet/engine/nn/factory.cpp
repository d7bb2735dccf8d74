#include "vnet/engine/nn/factory.hpp"

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/engine/nn/built_in_layers.hpp"

namespace vnet {
namespace {

struct Registry {
  std::vector<Variant> types;
  std::map<std::string, LayerMaker> makers;
  std::map<std::string, LayerTraits> traits;

  void add(const std::string& type, const LayerTraits& own_traits, std::vector<Field> keys,
           LayerMaker make) {
    if (std::ranges::any_of(types,
                            [&](const Variant& known) { return same_name(known.type, type); })) {
      throw Error(Failure::usage, "the layer type " + quote(type) + " is already registered",
                  "choose another name; case and underscores do not count");
    }
    types.push_back({type, std::move(keys)});
    makers.emplace(type, std::move(make));
    traits.emplace(type, own_traits);
  }
};

Registry& registry();

void add_all(Sequential& network, std::span<const LayerSpec> layers) {
  for (const LayerSpec& layer : layers) network.add(registry().makers.at(layer.type)(layer));
}

Registry& registry() {
  static Registry all = [] {
    Registry built_in;
    add_built_in_layers(std::bind_front(&Registry::add, &built_in));
    built_in.add("Residual", {},
                 {{"layers",
                   shape::list_of(shape::layer()),
                   "Their output is added to the input.",
                   {},
                   "list the layers whose output is added to the input"},
                  name_key()},
                 [](const LayerSpec& spec) {
                   auto block = std::make_unique<Residual>();
                   add_all(*block, spec.layers);
                   return block;
                 });
    return built_in;
  }();
  return all;
}

}  // namespace

void register_layer(const std::string& type, std::vector<Field> keys, LayerMaker make) {
  // A program's own layer has only its name to say what it is.
  registry().add(type, {.normalizes = type.ends_with("Norm")}, std::move(keys), std::move(make));
}

LayerTraits traits_of(const std::string& layer_type) {
  const auto found = registry().traits.find(layer_type);
  return found != registry().traits.end() ? found->second : LayerTraits{};
}

std::span<const Variant> layer_types() { return registry().types; }

std::optional<std::size_t> first_mixing_layer(std::span<const LayerSpec> layers) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const LayerTraits traits = traits_of(layers[i].type);
    if (traits.is_affine()) return i;
    if (!traits.embeds_columns && !traits.passes_through && !traits.scales_each_input) break;
  }
  return std::nullopt;
}

Sequential make_network(std::span<const LayerSpec> layers, const Site& site) {
  Sequential network;
  add_all(network, layers);
  network.build(site);
  return network;
}

}  // namespace vnet
