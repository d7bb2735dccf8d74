#include "vnet/engine/nn/built_in_layers.hpp"

#include "vnet/core/limits.hpp"
#include "vnet/core/names.hpp"
#include "vnet/engine/nn/activations.hpp"
#include "vnet/engine/nn/affine.hpp"
#include "vnet/engine/nn/dropout.hpp"
#include "vnet/engine/nn/embedding.hpp"
#include "vnet/engine/nn/normalization.hpp"
#include "vnet/engine/nn/trend.hpp"

namespace vnet {
namespace {

constexpr Names<Init, 3> init_names{{"auto", "he", "xavier"}};
constexpr Names<Distribution, 2> distribution_names{{"normal", "uniform"}};

std::optional<std::uint64_t> whole_if_given(const LayerSpec& spec, std::string_view key) {
  return spec.has(key) ? std::optional(spec.whole(key)) : std::nullopt;
}

float real(const LayerSpec& spec, std::string_view key) {
  return static_cast<float>(spec.number(key));
}

Field trainable_key() {
  return {"trainable", shape::flag(), "False freezes the parameters.", true};
}

double init_scale_of(const LayerSpec& spec) {
  return spec.has("init_scale") ? spec.number("init_scale") : 1;
}

void add_affine_layers(const AddLayerType& add) {
  // It has no listed default, since a model spells those out, and checkpoints hold their digest.
  const Field init_scale{"init_scale", shape::at_least(0),
                         "Multiplies the first weights; 1 by default."};
  const Shape width = shape::whole(1, limits::layer_width);
  const Field seed{"seed", shape::seed(), "Draws the weights that NumPy's default_rng(seed) does."};
  add("DenseLayer", {.fan_in_key = "n_inputs", .fan_out_key = "n_neurons"},
      {{"n_inputs", width, "The fan-in; inferred if absent."},
       {"n_neurons", width, "The fan-out.", {}, "give the number of outputs"},
       {"activation", shape::text(), "Only chooses the automatic initialisation.", "relu"},
       {"init", shape::one_of(init_names.all()), "The initialisation scheme.", "auto"},
       {"distribution", shape::one_of(distribution_names.all()), "Of the first weights.", "normal"},
       {"bias_init", shape::one_of({"zeros"}) | shape::number(), "The first biases.", "zeros"},
       seed,
       init_scale,
       trainable_key(),
       name_key()},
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
                                .trainable = spec.flag("trainable"),
                                .init_scale = init_scale_of(spec)});
      });
  add("Linear", {.fan_in_key = "in_features", .fan_out_key = "out_features"},
      {{"in_features", shape::whole(0, limits::layer_width), "The fan-in; inferred if absent."},
       {"out_features",
        width,
        "The fan-out.",
        {},
        "give the number of outputs; for an activation that changes nothing, use Identity"},
       {"bias", shape::flag(), "Whether there is a bias.", true},
       {"lazy_init", shape::flag(), "Infers the fan-in, whatever in_features says.", false},
       seed,
       init_scale,
       trainable_key(),
       name_key()},
      [](const LayerSpec& spec) {
        return std::make_unique<Linear>(
            Linear::Options{.in_features = whole_if_given(spec, "in_features"),
                            .out_features = spec.whole("out_features"),
                            .bias = spec.flag("bias"),
                            .lazy_init = spec.flag("lazy_init"),
                            .seed = whole_if_given(spec, "seed"),
                            .trainable = spec.flag("trainable"),
                            .init_scale = init_scale_of(spec)});
      });
}

void add_activations(const AddLayerType& add) {
  for (const std::string& name : activation_names.all()) {
    const ActivationKind kind = activation_names.parse(name);
    std::vector<Field> keys;
    if (const auto alpha = Activation{kind}.traits().default_alpha)
      keys.push_back(
          {"alpha", shape::at_least(0),
           kind == ActivationKind::sine ? "The frequency." : "The scale of the negative side.",
           *alpha});
    const LayerTraits traits{.link = kind == ActivationKind::sigmoid ? Link::sigmoid : Link::none,
                             .is_unbounded = Activation{kind}.traits().is_unbounded,
                             .keeps_order = Activation{kind}.traits().is_monotone};
    add(name, traits, keys, [kind](const LayerSpec& spec) {
      return std::make_unique<ActivationLayer>(
          Activation{kind, spec.has("alpha") ? real(spec, "alpha") : 0});
    });
  }
  add("Softmax", {.link = Link::softmax, .is_unbounded = false}, {},
      [](const LayerSpec&) { return std::make_unique<Softmax>(); });
  add("Identity", {.passes_through = true}, {},
      [](const LayerSpec&) { return std::make_unique<Identity>(); });
}

void add_regularizers(const AddLayerType& add) {
  const Field epsilon{"epsilon", shape::at_least(1e-30), "Added to the variance.", 1e-5};
  add("Dropout", {.dropout_key = "rate", .passes_through = true},
      {{"rate", shape::fraction(), "The share that is zeroed.", 0.5}},
      [](const LayerSpec& spec) { return std::make_unique<Dropout>(real(spec, "rate")); });
  add("BatchNorm", {.normalizes = true, .scales_each_input = true},
      {{"momentum", shape::number({.low = 0, .high = 1}),
        "The share of each batch in the running statistics.", 0.1},
       epsilon,
       trainable_key(),
       name_key()},
      [](const LayerSpec& spec) {
        return std::make_unique<BatchNorm>(BatchNorm::Options{
            real(spec, "momentum"), real(spec, "epsilon"), spec.flag("trainable")});
      });
  add("LayerNorm", {.normalizes = true}, {epsilon, trainable_key(), name_key()},
      [](const LayerSpec& spec) {
        return std::make_unique<LayerNorm>(
            LayerNorm::Options{real(spec, "epsilon"), spec.flag("trainable")});
      });
}

void add_input_layers(const AddLayerType& add) {
  const auto count = [](std::uint64_t value) { return Setting(value); };
  const Field rate_factor{"rate_factor", shape::above(0), "Multiplies its learning rate.", 1.0};
  add("Embedding", {.embeds_columns = true},
      {{"number_width", shape::whole(0, 256), "Outputs for each number; 0 for none.", count(4)},
       {"bins", shape::whole(1, 1'000), "The most pieces for each number.", count(32)},
       {"category_width", shape::whole(0, 256),
        "Outputs for each embedded category column; 0 for none.", count(8)},
       {"min_categories", shape::whole(2), "A column with fewer stays one-hot.", count(12)},

       {"sparse", shape::flag(), "Changes only the categories that a step looks up."},
       {"statistics", shape::flag(), "False leaves out the inputs that data.statistics adds."},
       {"unsquashed", shape::flag(), "Takes the inputs of data.unsquashed for the scaled ones."},
       rate_factor,
       trainable_key(),
       name_key()},
      [](const LayerSpec& spec) {
        return std::make_unique<Embedding>(Embedding::Options{
            spec.whole("number_width"), spec.whole("category_width"), real(spec, "rate_factor"),
            spec.flag("trainable"), spec.flag_or("sparse", false), spec.flag_or("statistics", true),
            spec.flag_or("unsquashed", false)});
      });
  add("Trend", {.adds_trends = true}, {},
      [](const LayerSpec&) { return std::make_unique<Trend>(); });
  add("Gain", {.scales_each_input = true}, {rate_factor, trainable_key(), name_key()},
      [](const LayerSpec& spec) {
        return std::make_unique<Gain>(
            Gain::Options{real(spec, "rate_factor"), spec.flag("trainable")});
      });
}

}  // namespace

Field name_key() {
  return {"name", shape::text(), "The prefix of its tensors in a file of PyTorch's, such as fc1."};
}

void add_built_in_layers(const AddLayerType& add) {
  add_affine_layers(add);
  add_activations(add);
  add_regularizers(add);
  add_input_layers(add);
}

}  // namespace vnet
