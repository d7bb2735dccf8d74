#include "vnet/engine/nn/monotone.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vnet/core/error.hpp"
#include "vnet/engine/nn/embedding.hpp"
#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {
namespace {

bool has_direction(Direction direction) { return direction != Direction::free; }

Directions hidden_directions(std::size_t width, const Directions& inputs) {
  constexpr std::array cycle{Direction::increasing, Direction::decreasing, Direction::free,
                             Direction::free};
  const std::size_t period = std::ranges::all_of(inputs, has_direction) ? 2 : cycle.size();
  Directions directions(width);
  for (std::size_t i = 0; i < width; ++i) directions[i] = cycle.at(i % period);
  return directions;
}

// Of a weight between two units.
std::pair<float, float> bounds_between(Direction from, Direction to) {
  if (from == Direction::free) return {-HUGE_VALF, HUGE_VALF};
  if (to == Direction::free) return {0, 0};
  return from == to ? std::pair(0.0F, HUGE_VALF) : std::pair(-HUGE_VALF, 0.0F);
}

// Follows the directions through the layers.
class OrderKeeper {
 public:
  explicit OrderKeeper(WeightsOrigin origin) : origin_(origin) {}

  // Its last affine layer gives the `wanted` directions.
  void keep(const Sequential& network, std::span<const LayerSpec> specs, const std::string& path,
            Directions directions, const Directions& wanted) {
    for (std::size_t i = 0; i < specs.size(); ++i) {
      place_ = fmt::format("{}[{}] ({})", path, i, specs[i].type);
      if (traits_of(specs[i].type).is_affine()) {
        Directions next = i == network.last_affine()
                              ? wanted
                              : hidden_directions(network[i].outputs(), directions);
        bound_affine(network[i], directions, next);
        directions = std::move(next);
      } else if (const auto* const block = dynamic_cast<const Residual*>(&network[i])) {
        keep(*block, specs[i].layers, fmt::format("{}[{}].layers", path, i), directions,
             directions);
      } else if (auto* const embedding = dynamic_cast<Embedding*>(&network[i])) {
        directions = bound_embedding(*embedding, directions);
      } else {
        keep_in_place(network[i], directions);
      }
    }
    if (directions != wanted) throw refusal("end the layers with a DenseLayer");
  }

 private:
  [[nodiscard]] Error refusal(const char* hint) const {
    return {Failure::usage, place_ + " cannot keep the order that data.monotone asks for", hint};
  }

  // `bounds_at` takes a flat index. A drawn value that is bounded is multiplied by `shrink`.
  template <class BoundsAt>
  void bound(Parameter& parameter, const BoundsAt& bounds_at, float shrink = 1) const {
    auto& [lows, highs] = parameter.bounds.emplace(parameter.value, parameter.value);
    for (std::size_t i = 0; i < parameter.value.size(); ++i) {
      const auto [low, high] = bounds_at(i);
      lows.flat(i) = low;
      highs.flat(i) = high;
      float& value = parameter.value.flat(i);
      if (origin_ == WeightsOrigin::drawn && (low == 0 || high == 0))
        value = std::clamp(shrink * std::abs(value) * (low < 0 ? -1.0F : 1.0F), low, high);
      if (value < low || value > high)
        throw refusal("its saved weights were trained without that constraint; train anew");
    }
  }

  void bound_affine(Layer& layer, const Directions& inputs, const Directions& outputs) const {
    Parameter& weights = *layer.parameters().front().parameter;
    // Terms of one sign add up where others would cancel.
    const auto directed = static_cast<float>(std::ranges::count_if(inputs, has_direction));
    bound(
        weights,
        [&](std::size_t i) {
          return weights.transposed
                     ? bounds_between(inputs[i % inputs.size()], outputs[i / inputs.size()])
                     : bounds_between(inputs[i / outputs.size()], outputs[i % outputs.size()]);
        },
        1 / std::sqrt(std::max(directed / 4, 1.0F)));
  }

  // Each part of a number's vector rises with the number.
  [[nodiscard]] Directions bound_embedding(Embedding& layer, const Directions& inputs) const {
    const std::vector<NamedParameter> tables = layer.parameters();
    Parameter* const steps =
        !tables.empty() && tables[0].name == "steps" ? tables[0].parameter : nullptr;
    const std::size_t width = steps != nullptr ? steps->value.shape(1) : 0;
    Directions outputs(layer.outputs());
    Directions of_steps;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Route& route = layer.routes()[i];
      if (route.kind == Route::Kind::copy) outputs[route.output] = inputs[i];
      if (route.kind != Route::Kind::number || width == 0) continue;
      std::fill_n(&outputs[route.output], width, inputs[i]);
      of_steps.resize(of_steps.size() + route.entries * width, inputs[i]);
    }
    if (steps != nullptr)
      bound(*steps, [&](std::size_t i) { return bounds_between(of_steps[i], of_steps[i]); }, 0.25F);
    return outputs;
  }

  void keep_in_place(Layer& layer, const Directions& directions) const {
    const LayerTraits traits = traits_of(layer.type());
    if (traits.scales_each_input) {
      return bound(*layer.parameters().front().parameter,
                   [&](std::size_t i) { return bounds_between(directions[i], directions[i]); });
    }
    const bool is_of_two_classes = traits.link == Link::softmax && directions.size() == 2 &&
                                   sign_of(directions[0]) == -sign_of(directions[1]);
    if (traits.keeps_order || traits.passes_through || traits.adds_trends || is_of_two_classes)
      return;
    throw refusal(
        "use activations that never fall, such as ReLU, ELU or Tanh, and normalise only with "
        "BatchNorm");
  }

  WeightsOrigin origin_;
  std::string place_;
};

}  // namespace

void make_monotone(Sequential& network, std::span<const LayerSpec> layers, Directions inputs,
                   const Directions& outputs, WeightsOrigin origin) {
  if (const auto offset = network.offset())
    inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(*offset));
  OrderKeeper(origin).keep(network, layers, "layers", std::move(inputs), outputs);
}

}  // namespace vnet
