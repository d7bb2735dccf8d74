#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include "vnet/engine/compute/activation.hpp"
#include "vnet/engine/compute/route.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/model/model_data.hpp"

// What a model computes at inference, in the few kinds of arithmetic that every exporter writes.
namespace vnet {

struct Stage;
using Stages = std::vector<Stage>;

namespace stage {

using Values = std::vector<float>;

struct Affine {
  Values weights;  ///< (inputs, outputs), row-major.
  Values bias;
};

struct Softmax {};

/// output = (input - mean) * scale + shift
struct Rescale {
  Values mean, scale, shift;
};

struct LayerNorm {
  Values scale, shift;
  float epsilon;
};

/// A number at `bin + share` gives `sums()[bin] + share * steps[bin]`, and a category its own row.
struct Embedding {
  std::vector<Route> routes;
  std::size_t number_width = 0;
  std::size_t category_width = 0;
  Values steps{}, categories{};

  /// Of one route: a category's vectors, or a number's at each edge of its bins.
  [[nodiscard]] Values table_of(const Route& route) const;
  /// Of every bin of every number, at its lower edge.
  [[nodiscard]] Values sums() const;
};

/// Adds some of the network's own inputs, times their slopes.
struct Trend {
  std::vector<std::size_t> sources;
  Values slopes;  ///< (sources, outputs), row-major.
};

struct Residual {
  Stages branch;
};

}  // namespace stage

struct Stage {
  std::size_t inputs, outputs;
  std::variant<stage::Affine, Activation, stage::Softmax, stage::Rescale, stage::LayerNorm,
               stage::Embedding, stage::Trend, stage::Residual>
      work;
};

/// The members' outputs are averaged, and then go through the link.
struct StagedModel {
  std::vector<Stages> members;
  std::vector<double> weights;  ///< With a mean of 1.
  std::size_t outputs;
  Link link;
};

/// Refuses a layer that is not built in.
[[nodiscard]] StagedModel staged_model(const ModelData& model);

/// Those of the network in a model's intervals.
[[nodiscard]] Stages interval_stages(const ModelData& model);

}  // namespace vnet
