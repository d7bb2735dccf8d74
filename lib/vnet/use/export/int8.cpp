#include "vnet/use/export/int8.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/engine/nn/embedding.hpp"

namespace vnet {
namespace {

void round_table(std::span<float> values, std::size_t columns) {
  const auto [steps, scales] = to_int8(values, columns);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(steps[i]) * scales[i % columns];
}

void round_embedding(Embedding& layer) {
  for (const auto& [name, table] : layer.parameters()) {
    const Route::Kind kind = name == "steps" ? Route::Kind::number : Route::Kind::category;
    const std::size_t width = table->value.shape(1);
    for (const Route& route : layer.routes()) {
      if (route.kind != kind) continue;
      const std::span own(table->value.data() + route.first_entry * width, route.entries * width);
      if (kind == Route::Kind::category) {
        round_table(own, width);
        continue;
      }
      std::vector<float> knots = knots_of(own, width, route.anchor);
      round_table(knots, width);
      for (std::size_t i = 0; i < own.size(); ++i) own[i] = knots[i + width] - knots[i];
    }
  }
}

}  // namespace

Int8Table to_int8(std::span<const float> values, std::size_t columns) {
  constexpr float largest_step = 127;
  Int8Table table{std::vector<std::int8_t>(values.size()), std::vector<float>(columns)};
  for (std::size_t i = 0; i < values.size(); ++i)
    table.scales[i % columns] =
        std::max(table.scales[i % columns], std::abs(values[i]) / largest_step);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const float scale = table.scales[i % columns]; std::isnormal(scale))
      table.steps[i] = static_cast<std::int8_t>(std::lround(values[i] / scale));
  }
  return table;
}

std::vector<float> knots_of(std::span<const float> steps, std::size_t width, std::size_t anchor) {
  std::vector<float> knots(steps.size() + width);
  for (std::size_t i = anchor * width; i < steps.size(); ++i)
    knots[i + width] = knots[i] + steps[i];
  for (std::size_t i = anchor * width; i-- > 0;) knots[i] = knots[i + width] - steps[i];
  return knots;
}

void round_to_int8(const Sequential& network) {
  for (std::size_t i = 0; i < network.size(); ++i) {
    Layer& layer = network[i];
    if (auto* const embedding = dynamic_cast<Embedding*>(&layer)) round_embedding(*embedding);
    if (const auto* const block = dynamic_cast<const Residual*>(&layer)) round_to_int8(*block);
    if (layer.type() != "DenseLayer") continue;
    Tensor& weights = layer.parameters().front().parameter->value;
    round_table({weights.data(), weights.size()}, layer.outputs());
  }
}

}  // namespace vnet
