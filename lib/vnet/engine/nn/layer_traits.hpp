#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace vnet {

/// What turns a network's outputs into probabilities.
enum class Link : std::uint8_t { none, softmax, sigmoid };

/// How a list of layers ends.
struct NetworkEnd {
  Link link = Link::none;              ///< That its last layer applies.
  bool is_unbounded = true;            ///< Whether its outputs can reach any value.
  std::optional<std::size_t> width{};  ///< Of its last affine layer.
};

/// What a layer type's entry in the registry says about it, so that nothing else goes by its name.
struct LayerTraits {
  // The config keys of an affine layer's widths.
  std::string_view fan_in_key{};
  std::string_view fan_out_key{};
  std::string_view dropout_key{};  ///< Of the share that it zeroes in training.
  Link link = Link::none;          ///< If it can turn logits into probabilities.
  bool passes_through = false;     ///< It changes nothing at inference.
  bool normalizes = false;
  bool scales_each_input = false;  ///< With a parameter for each, and no regard to the others.
  bool embeds_columns = false;     ///< It needs bins and category indices from the preprocessing.
  bool adds_trends = false;        ///< It needs them fitted by the preprocessing.
  bool is_unbounded = true;        ///< Its outputs can reach any value.
  bool keeps_order = false;  ///< Each output is a function of one input, and never falls with it.

  [[nodiscard]] bool is_affine() const { return !fan_out_key.empty(); }
};

/// The defaults for a type that is not registered.
[[nodiscard]] LayerTraits traits_of(const std::string& layer_type);

}  // namespace vnet
