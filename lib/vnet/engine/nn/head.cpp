#include "vnet/engine/nn/head.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

namespace {

// How many of the first `count` layers are left without those at the end that change nothing.
std::size_t without_idle_end(const Sequential& network, std::size_t count) {
  while (count > 0 && traits_of(network[count - 1].type()).passes_through) --count;
  return count;
}

}  // namespace

Link link_of(const LossOptions& loss) {
  if (!loss.is_cross_entropy()) return Link::none;
  return loss.type == LossKind::categorical_cross_entropy ? Link::softmax : Link::sigmoid;
}

Head head_of(const Sequential& network, const LossOptions& loss) {
  const Link link = link_of(loss);
  if (link == Link::none) return {network.size(), link};
  const bool categorical = link == Link::softmax;
  if (categorical && network.outputs() == 1) {
    throw Error(Failure::usage, "CategoricalCrossEntropy needs an output for each class, not one",
                "use BinaryCrossEntropy with one output, or widen the last layer");
  }

  const std::size_t end = without_idle_end(network, network.size());
  const std::string last = end > 0 ? network[end - 1].type() : "";
  if (traits_of(last).link == Link::none) return {network.size(), link};
  if (traits_of(last).link != link) {
    throw Error(Failure::usage,
                fmt::format("layers[{}] is {}, which does not go with {}", end - 1, last,
                            loss_names(loss.type)),
                fmt::format("end with {}, or use {}", categorical ? "Softmax" : "Sigmoid",
                            loss_names(categorical ? LossKind::binary_cross_entropy
                                                   : LossKind::categorical_cross_entropy)));
  }
  return {end - 1, link};
}

Layer* logit_layer(const Sequential& network, const LossOptions& loss) {
  const std::size_t end = without_idle_end(network, head_of(network, loss).layers);
  if (end == 0 || !traits_of(network[end - 1].type()).is_affine()) return nullptr;
  Layer& layer = network[end - 1];
  const std::vector<NamedParameter> parameters = layer.parameters();
  const bool suits_loss = loss.is_cross_entropy() || (loss.has_log_link() && parameters.size() > 1);
  return suits_loss && parameters.front().parameter->trainable ? &layer : nullptr;
}

void scale_parameters(Layer& layer, double factor) {
  for (const NamedParameter& named : layer.parameters()) {
    for (float& value : named.parameter->value.storage()) value *= static_cast<float>(factor);
  }
}

void shift_biases(Layer& layer, std::span<const double> shifts) {
  Tensor& biases = layer.parameters().back().parameter->value;
  for (std::size_t i = 0; i < shifts.size(); ++i) biases.flat(i) += static_cast<float>(shifts[i]);
}

void scale_logits(std::span<Sequential> members, const LossOptions& loss, double factor) {
  for (const Sequential& network : members) scale_parameters(*logit_layer(network, loss), factor);
}

void shift_logits(std::span<Sequential> members, const LossOptions& loss,
                  std::span<const double> shifts) {
  for (const Sequential& network : members) shift_biases(*logit_layer(network, loss), shifts);
}

}  // namespace vnet
