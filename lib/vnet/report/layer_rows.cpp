#include "vnet/report/layer_rows.hpp"

#include "vnet/nn/members.hpp"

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

}  // namespace vnet
