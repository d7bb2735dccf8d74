#include "vnet/report/layer_rows.hpp"

#include "vnet/engine/nn/layer_traits.hpp"

namespace vnet {

std::vector<LayerRow> layer_rows(const Sequential& network, const std::string& prefix) {
  std::vector<LayerRow> rows;
  for (std::size_t i = 0; i < network.size(); ++i) {
    Layer& layer = network[i];
    const std::string index = prefix + std::to_string(i);
    const auto* const inner = dynamic_cast<const Sequential*>(&layer);
    const std::size_t own = inner != nullptr ? 0 : parameter_count(layer);
    const bool learns = std::ranges::any_of(
        layer.parameters(), [](const auto& named) { return named.parameter->trainable; });
    rows.push_back({index, layer.type(), layer.inputs(), layer.outputs(), own, own > 0 && !learns});
    if (inner != nullptr)
      std::ranges::move(layer_rows(*inner, index + "."), std::back_inserter(rows));
  }
  return rows;
}

std::string widths_text(const Sequential& network) {
  std::vector<std::string> widths{std::to_string(network.inputs())};
  for (const LayerRow& layer : layer_rows(network)) {
    if (const LayerTraits traits = traits_of(layer.type);
        traits.is_affine() || traits.embeds_columns)
      widths.push_back(std::to_string(layer.outputs));
  }
  return shortened(join(widths, "-"), 60);
}

bool are_alike(const Members& members) {
  const std::vector<LayerRow> first = layer_rows(members.front());
  return std::ranges::all_of(
      members, [&](const Sequential& network) { return layer_rows(network) == first; });
}

}  // namespace vnet
