#include "vnet/nn/review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

void review_activation_key(std::span<const LayerSpec> from_here, const std::string& place,
                           Notes& notes) {
  const std::vector<std::string> known{"relu",    "leaky_relu", "tanh",
                                       "sigmoid", "softmax",    "linear"};
  const std::string& activation = from_here.front().text("activation");
  if (std::ranges::count(known, activation) == 0) {
    notes.warn(fmt::format("{}.activation is {}, which is unknown and gives Xavier weights; {}",
                           place, quote(activation), suggest(activation, known)));
    return;
  }
  // A normalisation commonly stands between a layer and its activation.
  const auto next =
      std::find_if(from_here.begin() + 1, from_here.end(), [](const LayerSpec& layer) {
        return !passes_through(layer.type) && !layer.type.ends_with("Norm");
      });
  if (activation != "linear" && (next == from_here.end() || !same_name(next->type, activation))) {
    notes.warn(
        fmt::format("{}.activation is {}, but that only chooses the first weights and the "
                    "next entry does not apply it; add an entry for it after this layer",
                    place, quote(activation)));
  }
}

void review(std::span<const LayerSpec> layers, const std::string& path, Notes& notes) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string place = fmt::format("{}[{}]", path, i);
    if (layers[i].type == "DenseLayer" && layers[i].written("activation")) {
      review_activation_key(layers.subspan(i), place, notes);
    }
    if (i > 0 && is_affine(layers[i - 1].type) && is_affine(layers[i].type)) {
      notes.warn(
          fmt::format("{}[{}] and {} are affine layers with nothing between them, so they "
                      "act as one; put an activation such as ReLU between them",
                      path, i - 1, place));
    }
    review(layers[i].layers, place + ".layers", notes);
  }
}

}  // namespace

bool is_affine(std::string_view type) { return type == "DenseLayer" || type == "Linear"; }

bool passes_through(std::string_view type) { return type == "Identity" || type == "Dropout"; }

void warn_about_slips(std::span<const LayerSpec> layers, Notes& notes) {
  review(layers, "layers", notes);
}

std::string last_type(std::span<const LayerSpec> layers) {
  const auto last = std::find_if_not(layers.rbegin(), layers.rend(), [](const LayerSpec& layer) {
    return passes_through(layer.type);
  });
  return last == layers.rend() ? "" : last->type;
}

std::optional<std::size_t> last_width(std::span<const LayerSpec> layers) {
  const auto last = std::find_if(layers.rbegin(), layers.rend(),
                                 [](const LayerSpec& layer) { return is_affine(layer.type); });
  if (last == layers.rend()) return std::nullopt;
  return last->whole(last->type == "Linear" ? "out_features" : "n_neurons");
}

}  // namespace vnet
