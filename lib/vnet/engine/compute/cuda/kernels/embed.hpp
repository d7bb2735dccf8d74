#pragma once

#include <algorithm>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"
#include "vnet/engine/compute/cuda/kernels/update.hpp"
#include "vnet/engine/compute/route.hpp"

namespace vnet::cuda::kernel {

/// How much an entry of a route counts for an input at `position`.
VNET_ON_DEVICE inline float basis(const Route& route, std::size_t entry, float position) {
  const float past = position - static_cast<float>(entry);
  if (route.kind == Route::Kind::category) return past == 0 ? 1 : 0;
  return std::clamp(past, 0.0F, 1.0F) - (entry < route.anchor ? 1.0F : 0.0F);
}

/// Each input has as many of its rows as the wider table has columns.
struct Embed : PerElement {
  const Route* routes;
  Matrix input, output, steps, categories;

  VNET_ON_DEVICE void operator()(std::size_t row, std::size_t sample) const {
    const std::size_t index = row % input.rows;
    const std::size_t i = row / input.rows;
    const Route& route = routes[index];
    const float position = at(input, index, sample);
    if (route.kind == Route::Kind::copy && i == 0) {
      at(output, route.output, sample) = position;
    } else if (route.kind == Route::Kind::category && i < categories.columns) {
      at(output, route.output + i, sample) =
          position < 0 ? 0
                       : at(categories, route.first_entry + static_cast<std::size_t>(position), i);
    } else if (route.kind == Route::Kind::number && i < steps.columns) {
      float sum = 0;
      for (std::size_t entry = 0; entry < route.entries; ++entry)
        sum += basis(route, entry, position) * at(steps, route.first_entry + entry, i);
      at(output, route.output + i, sample) = sum;
    }
  }
};

/// A warp for each element of one table. It gathers from the samples, since scattering to the table
/// would need atomics, whose order varies.
struct EmbedGradient : PerWarp {
  const Route* routes;
  Route::Kind kind;
  Matrix input, output_gradient, table_gradient;
  std::size_t samples;

  VNET_ON_DEVICE void operator()(std::size_t element) const {
    const std::size_t row = element / table_gradient.columns;
    const auto owner = Warp::sum<std::size_t>(input.rows, [&](std::size_t index) {
      const Route& route = routes[index];
      return route.kind == kind && row - route.first_entry < route.entries ? index : 0;
    });
    gather(owner, row, element % table_gradient.columns);
  }

  VNET_ON_DEVICE void on_row(std::size_t index, std::size_t row) const {
    for (std::size_t i = 0; i < table_gradient.columns; ++i) gather(index, row, i);
  }

  VNET_ON_DEVICE void gather(std::size_t index, std::size_t row, std::size_t column) const {
    const Route& route = routes[index];
    const float sum = Warp::sum(samples, [&](std::size_t s) {
      return basis(route, row - route.first_entry, at(input, index, s)) *
             at(output_gradient, route.output + column, s);
    });
    Warp::once([&] { at(table_gradient, row, column) = sum; });
  }
};

struct RowUpdate {
  Update update;

  VNET_ON_DEVICE void on_row(std::size_t /*index*/, std::size_t row) const {
    Warp::for_each(update.columns, [&](std::size_t column) { update(row, column); });
  }
};

/// Works only on the rows of a sparse table that the batch looks up. There is a warp for each input
/// of each sample, and a row falls to the first sample that has it.
template <class Work>
struct OnLookedUpRows : PerWarp {
  const Route* routes;
  Matrix input;
  Work work;

  VNET_ON_DEVICE void operator()(std::size_t item) const {
    const std::size_t index = item % input.rows;
    const std::size_t sample = item / input.rows;
    const float position = at(input, index, sample);
    if (routes[index].kind != Route::Kind::category || position < 0) return;
    const int earlier = Warp::sum<int>(
        sample, [&](std::size_t s) { return at(input, index, s) == position ? 1 : 0; });
    if (earlier == 0)
      work.on_row(index, routes[index].first_entry + static_cast<std::size_t>(position));
  }
};

}  // namespace vnet::cuda::kernel
