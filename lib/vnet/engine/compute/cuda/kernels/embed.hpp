#pragma once

#include <algorithm>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/route.hpp"

namespace vnet::cuda::kernel {

/// How much an entry of a route counts for an input at `position`.
VNET_ON_DEVICE inline float basis(const Route& route, std::size_t entry, float position) {
  const float past = position - static_cast<float>(entry);
  if (route.kind == Route::Kind::category) return past == 0 ? 1 : 0;
  return std::clamp(past, 0.0F, 1.0F) - (entry < route.anchor ? 1.0F : 0.0F);
}

/// Its rows are the inputs.
struct Embed : PerElement {
  const Route* routes;
  Matrix input, output, steps, categories;

  VNET_ON_DEVICE void operator()(std::size_t index, std::size_t sample) const {
    const Route& route = routes[index];
    const float position = at(input, index, sample);
    float* const values = &at(output, route.output, sample);
    if (route.kind == Route::Kind::copy) *values = position;
    for (std::size_t i = 0; i < categories.columns && route.kind == Route::Kind::category; ++i) {
      values[i] = position < 0
                      ? 0
                      : at(categories, route.first_entry + static_cast<std::size_t>(position), i);
    }
    for (std::size_t i = 0; i < steps.columns && route.kind == Route::Kind::number; ++i) {
      float sum = 0;
      for (std::size_t entry = 0; entry < route.entries; ++entry)
        sum += basis(route, entry, position) * at(steps, route.first_entry + entry, i);
      values[i] = sum;
    }
  }
};

/// A warp for each entry of one table, which gathers from the samples instead of scattering to it.
struct EmbedGradient : PerWarp {
  const Route* routes;
  Route::Kind kind;
  Matrix input, output_gradient, table_gradient;
  std::size_t samples;

  VNET_ON_DEVICE void operator()(std::size_t row) const {
    std::size_t index = 0;
    while (routes[index].kind != kind || routes[index].first_entry + routes[index].entries <= row)
      ++index;
    const Route& route = routes[index];
    for (std::size_t i = 0; i < table_gradient.columns; ++i) {
      const float sum = Warp::sum(samples, [&](std::size_t s) {
        return basis(route, row - route.first_entry, at(input, index, s)) *
               at(output_gradient, route.output + i, s);
      });
      Warp::once([&] { at(table_gradient, row, i) = sum; });
    }
  }
};

}  // namespace vnet::cuda::kernel
