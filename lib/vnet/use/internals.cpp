#include "vnet/use/internals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

std::size_t heaviest_member(const Spec& spec) {
  const std::vector<double> weights = member_weights(spec);
  return std::ranges::max_element(weights) - weights.begin();
}

// The layer whose inputs are the hidden values. That is the last affine one, or in an autoencoder
// the one that takes the narrowest.
std::size_t layer_after_hidden(const Sequential& network, const Targets& targets) {
  std::optional<std::size_t> found;
  bool is_hidden = false;
  for (std::size_t i = 0; i <= network.last_affine().value_or(0); ++i) {
    const bool is_affine = traits_of(network[i].type()).is_affine();
    if (is_affine && is_hidden &&
        (!found || !targets.reconstructs || network[i].inputs() < network[*found].inputs()))
      found = i;
    is_hidden = is_hidden || is_affine || dynamic_cast<Residual*>(&network[i]) != nullptr;
  }
  if (found) return *found;
  throw Error(Failure::usage, "the model has no hidden layer",
              "train one with two DenseLayers or more, or without layers");
}

Array rows_from(const Array& all, std::size_t first) {
  Array some =
      Array::from_shape({std::min(NetworkProbe::most_rows, all.shape(0) - first), all.shape(1)});
  std::copy_n(&all(first, 0), some.size(), some.data());
  return some;
}

}  // namespace

std::vector<std::size_t> differentiable_features(const Preprocessing& preprocessing) {
  std::vector<std::size_t> features;
  for (std::size_t i = 0; i < preprocessing.features.size(); ++i) {
    const Feature& feature = preprocessing.features[i];
    if (feature.is_quantity() && !feature.part.is_tag()) features.push_back(i);
  }
  if (features.empty())
    throw Error(Failure::usage, "the model has no column of numbers to take a derivative by",
                "vnet explain gives the effects of categories");
  return features;
}

std::size_t hidden_width(const ModelData& model) {
  const Members members = outline_members(model.spec, model.preprocessing, *model.weights);
  const Sequential& network = members[heaviest_member(model.spec)];
  return network[layer_after_hidden(network, model.targets())].inputs();
}

Array Internals::input_gradient(const Array& inputs, const Array& output_gradient) {
  for (std::size_t i = probes_.size(); i < members_->size(); ++i) {
    Sequential& network = (*members_)[i];
    probes_.emplace_back(network, head_of(network, model_->spec.training.loss).layers, *parameters_,
                         NetworkProbe::Passes::forward_and_backward);
  }
  const std::vector<double> weights = member_weights(model_->spec);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Array mean = xt::zeros_like(inputs);
  for (std::size_t first = 0; first < inputs.shape(0); first += NetworkProbe::most_rows) {
    const Array some = rows_from(inputs, first);
    const Array seeds = rows_from(output_gradient, first);
    auto weight = weights.begin();
    for (NetworkProbe& probe : probes_) {
      const Array own = probe.input_gradient(some, seeds);
      const auto share = static_cast<float>(*weight++ / total);
      for (std::size_t i = 0; i < own.size(); ++i)
        mean.flat(first * inputs.shape(1) + i) += share * own.flat(i);
    }
  }
  return mean;
}

Predictions Internals::derivatives(const Array& inputs, const Predictions& numbers,
                                   const Array& outputs, std::size_t output) {
  const Link link = link_of(model_->spec.training.loss);
  Array seeds = xt::zeros_like(outputs);
  std::vector<double> factors(inputs.shape(0));
  for (std::size_t row = 0; row < inputs.shape(0); ++row) {
    const std::vector<double> slopes =
        prediction_slopes(model_->targets(), {&outputs(row, 0), outputs.shape(1)}, link, output);
    // The backward pass is in floats, which a target's units could overflow.
    for (const double slope : slopes) factors[row] = std::max(factors[row], std::abs(slope));
    for (std::size_t i = 0; i < slopes.size() && factors[row] > 0; ++i)
      seeds(row, i) = static_cast<float>(slopes[i] / factors[row]);
  }
  const OutputFrames frames(model_->preprocessing);
  Array framed = seeds;
  for (std::size_t i = 0; frames && i < seeds.size(); ++i)
    framed.flat(i) *=
        static_cast<float>(frames.of(&inputs(i / seeds.shape(1), 0), i % seeds.shape(1)).scale);
  Array gradient = input_gradient(inputs, framed);
  if (model_->targets().reconstructs) gradient -= seeds;
  for (const auto& [input, slope] : frames.slopes()) {
    for (std::size_t i = 0; i < seeds.size(); ++i)
      gradient(i / seeds.shape(1), input) += slope * seeds.flat(i);
  }

  Predictions derivatives = xt::zeros_like(numbers);
  const InputLayout layout(model_->preprocessing);
  const std::vector<std::size_t> features = differentiable_features(model_->preprocessing);
  for (std::size_t row = 0; row < inputs.shape(0); ++row) {
    for (std::size_t i = 0; i < features.size(); ++i) {
      const double value = numbers(row, i);
      derivatives(row, i) = std::isnan(value)
                                ? missing_value
                                : factors[row] * derivative_by(layout.blocks_of(features[i]), value,
                                                               &gradient(row, 0));
    }
  }
  return derivatives;
}

Array Internals::hidden(const Array& inputs) {
  Sequential& network = (*members_)[heaviest_member(model_->spec)];
  const std::size_t last = layer_after_hidden(network, model_->targets());
  if (!hidden_probe_)
    hidden_probe_.emplace(network, last, *parameters_, NetworkProbe::Passes::forward);
  Array all = Array::from_shape({inputs.shape(0), network[last].inputs()});
  for (std::size_t first = 0; first < inputs.shape(0); first += NetworkProbe::most_rows)
    std::ranges::copy(hidden_probe_->outputs(rows_from(inputs, first)).storage(), &all(first, 0));
  return all;
}

}  // namespace vnet
