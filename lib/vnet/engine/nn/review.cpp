#include "vnet/engine/nn/review.hpp"

#include <fmt/format.h>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

void review_activation_key(std::span<const LayerSpec> from_here, const std::string& place,
                           Notes& notes) {
  const std::vector<std::string> known{"relu",    "leaky_relu", "tanh",
                                       "sigmoid", "softmax",    "linear"};
  const std::string& activation = from_here.front().text("activation");
  if (std::ranges::count(known, activation) == 0) {
    notes.warn({Topic::network},
               fmt::format("{}.activation is {}, which is unknown and gives Xavier weights; {}",
                           place, quote(activation), suggest(activation, known)));
    return;
  }
  // A normalisation commonly stands between a layer and its activation.
  const auto next =
      std::find_if(from_here.begin() + 1, from_here.end(), [](const LayerSpec& layer) {
        const LayerTraits traits = traits_of(layer.type);
        return !traits.passes_through && !traits.normalizes;
      });
  if (activation != "linear" && (next == from_here.end() || !same_name(next->type, activation))) {
    notes.warn({Topic::network},
               fmt::format("{}.activation is {}, but that only chooses the first weights and the "
                           "next entry does not apply it; add an entry for it after this layer",
                           place, quote(activation)));
  }
}

void review(std::span<const LayerSpec> layers, const std::string& path, Notes& notes) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string place = fmt::format("{}[{}]", path, i);
    if (traits_of(layers[i].type).is_affine() && layers[i].written("activation")) {
      review_activation_key(layers.subspan(i), place, notes);
    }
    if (i > 0 && traits_of(layers[i - 1].type).is_affine() &&
        traits_of(layers[i].type).is_affine()) {
      notes.warn({Topic::network},
                 fmt::format("{}[{}] and {} are affine layers with nothing between them, so they "
                             "act as one; put an activation such as ReLU between them",
                             path, i - 1, place));
    }
    review(layers[i].layers, place + ".layers", notes);
  }
}

}  // namespace

void warn_about_slips(std::span<const LayerSpec> layers, Notes& notes) {
  review(layers, "layers", notes);
}

NetworkEnd end_of(std::span<const LayerSpec> layers) {
  NetworkEnd end;
  for (const LayerSpec& layer : layers) {
    const LayerTraits traits = traits_of(layer.type);
    if (traits.passes_through) continue;
    end.link = traits.link;
    end.is_unbounded = traits.is_unbounded;
    if (traits.is_affine()) end.width = layer.whole(traits.fan_out_key);
  }
  return end;
}

}  // namespace vnet
