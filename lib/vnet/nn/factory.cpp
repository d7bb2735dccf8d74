#include "vnet/nn/factory.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/names.hpp"
#include "vnet/nn/activations.hpp"
#include "vnet/nn/affine.hpp"
#include "vnet/nn/dropout.hpp"
#include "vnet/nn/embedding.hpp"
#include "vnet/nn/normalization.hpp"

namespace vnet {
namespace {

constexpr Names<Init, 3> init_names{{"auto", "he", "xavier"}};
constexpr Names<Distribution, 2> distribution_names{{"normal", "uniform"}};

struct Registry {
  std::vector<Variant> types;
  std::map<std::string, LayerMaker> makers;

  void add(const std::string& type, std::vector<Field> keys, LayerMaker make) {
    if (std::ranges::any_of(types,
                            [&](const Variant& known) { return same_name(known.type, type); })) {
      throw Error(Failure::usage, "the layer type " + quote(type) + " is already registered",
                  "choose another name; case and underscores do not count");
    }
    types.push_back({type, std::move(keys)});
    makers.emplace(type, std::move(make));
  }
};

Registry& registry();

std::optional<std::uint64_t> whole_if_given(const LayerSpec& spec, std::string_view key) {
  return spec.has(key) ? std::optional(spec.whole(key)) : std::nullopt;
}

float real(const LayerSpec& spec, std::string_view key) {
  return static_cast<float>(spec.number(key));
}

void add_all(Sequential& network, std::span<const LayerSpec> layers) {
  for (const LayerSpec& layer : layers) network.add(registry().makers.at(layer.type)(layer));
}

Field trainable_key() {
  return {"trainable", shape::flag(), "False freezes the parameters.", true};
}

void add_affine_layers(Registry& known) {
  const Shape width = shape::whole(1, limits::layer_width);
  const Field seed{"seed", shape::seed(), "Draws the weights that NumPy's default_rng(seed) does."};
  known.add(
      "DenseLayer",
      {{"n_inputs", width, "The fan-in; inferred if absent."},
       {"n_neurons", width, "The fan-out.", {}, "give the number of outputs"},
       {"activation", shape::text(), "Only chooses the automatic initialisation.", "relu"},
       {"init", shape::one_of(init_names.all()), "The initialisation scheme.", "auto"},
       {"distribution", shape::one_of(distribution_names.all()), "Of the first weights.", "normal"},
       {"bias_init", shape::one_of({"zeros"}) | shape::number(), "The first biases.", "zeros"},
       seed,
       trainable_key()},
      [](const LayerSpec& spec) {
        const bool zeros = std::holds_alternative<std::string>(spec.at("bias_init"));
        return std::make_unique<DenseLayer>(
            DenseLayer::Options{.n_inputs = whole_if_given(spec, "n_inputs"),
                                .n_neurons = spec.whole("n_neurons"),
                                .activation = spec.text("activation"),
                                .init = init_names.parse(spec.text("init")),
                                .distribution = distribution_names.parse(spec.text("distribution")),
                                .bias_init = zeros ? 0 : real(spec, "bias_init"),
                                .seed = whole_if_given(spec, "seed"),
                                .trainable = spec.flag("trainable")});
      });
  known.add(
      "Linear",
      {{"in_features", shape::whole(0, limits::layer_width), "The fan-in; inferred if absent."},
       {"out_features",
        width,
        "The fan-out.",
        {},
        "give the number of outputs; for an activation that changes nothing, use Identity"},
       {"bias", shape::flag(), "Whether there is a bias.", true},
       {"lazy_init", shape::flag(), "Infers the fan-in, whatever in_features says.", false},
       seed,
       trainable_key()},
      [](const LayerSpec& spec) {
        return std::make_unique<Linear>(
            Linear::Options{.in_features = whole_if_given(spec, "in_features"),
                            .out_features = spec.whole("out_features"),
                            .bias = spec.flag("bias"),
                            .lazy_init = spec.flag("lazy_init"),
                            .seed = whole_if_given(spec, "seed"),
                            .trainable = spec.flag("trainable")});
      });
}

void add_activations(Registry& known) {
  for (const std::string& name : activation_names.all()) {
    const ActivationKind kind = activation_names.parse(name);
    std::vector<Field> keys;
    if (const auto alpha = Activation{kind}.traits().default_alpha)
      keys.push_back({"alpha", shape::at_least(0), "The scale of the negative side.", *alpha});
    known.add(name, keys, [kind](const LayerSpec& spec) {
      return std::make_unique<ActivationLayer>(
          Activation{kind, spec.has("alpha") ? real(spec, "alpha") : 0});
    });
  }
  known.add("Softmax", {}, [](const LayerSpec&) { return std::make_unique<Softmax>(); });
  known.add("Identity", {}, [](const LayerSpec&) { return std::make_unique<Identity>(); });
}

void add_regularizers(Registry& known) {
  const Field epsilon{"epsilon", shape::at_least(1e-30), "Added to the variance.", 1e-5};
  known.add("Dropout", {{"rate", shape::fraction(), "The share that is zeroed.", 0.5}},
            [](const LayerSpec& spec) { return std::make_unique<Dropout>(real(spec, "rate")); });
  known.add("BatchNorm",
            {{"momentum", shape::number({.low = 0, .high = 1}),
              "The share of each batch in the running statistics.", 0.1},
             epsilon,
             trainable_key()},
            [](const LayerSpec& spec) {
              return std::make_unique<BatchNorm>(BatchNorm::Options{
                  real(spec, "momentum"), real(spec, "epsilon"), spec.flag("trainable")});
            });
  known.add("LayerNorm", {epsilon, trainable_key()}, [](const LayerSpec& spec) {
    return std::make_unique<LayerNorm>(
        LayerNorm::Options{real(spec, "epsilon"), spec.flag("trainable")});
  });
}

void add_input_layers(Registry& known) {
  const auto count = [](std::uint64_t value) { return Setting(value); };
  const Field rate_factor{"rate_factor", shape::above(0), "Multiplies its learning rate.", 1.0};
  known.add(
      "Embedding",
      {{"number_width", shape::whole(0, 256), "Outputs for each number; 0 for none.", count(4)},
       {"bins", shape::whole(1, 1'000), "The most pieces for each number.", count(32)},
       {"category_width", shape::whole(0, 256),
        "Outputs for each embedded category column; 0 for none.", count(8)},
       {"min_categories", shape::whole(2), "A column with fewer stays one-hot.", count(12)},
       rate_factor,
       trainable_key()},
      [](const LayerSpec& spec) {
        return std::make_unique<Embedding>(
            Embedding::Options{spec.whole("number_width"), spec.whole("category_width"),
                               real(spec, "rate_factor"), spec.flag("trainable")});
      });
  known.add("Gain", {rate_factor, trainable_key()}, [](const LayerSpec& spec) {
    return std::make_unique<Gain>(Gain::Options{real(spec, "rate_factor"), spec.flag("trainable")});
  });
}

Registry& registry() {
  static Registry all = [] {
    Registry built_in;
    add_affine_layers(built_in);
    add_activations(built_in);
    add_regularizers(built_in);
    add_input_layers(built_in);
    built_in.add("Residual",
                 {{"layers",
                   shape::list_of(shape::layer()),
                   "Their output is added to the input.",
                   {},
                   "list the layers whose output is added to the input"}},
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
  registry().add(type, std::move(keys), std::move(make));
}

std::span<const Variant> layer_types() { return registry().types; }

Sequential make_network(std::span<const LayerSpec> layers, const Site& site) {
  Sequential network;
  add_all(network, layers);
  network.build(site);
  return network;
}

}  // namespace vnet
